#include "core/recording/helpers.h"

#include "core/recording/assembler.h"

namespace borescope::recording {
namespace {

using enum wasm::Opcode;

constexpr std::uint64_t kBlock16 = 16;
constexpr std::uint64_t kPageBits = 16;

class HelperWriter {
 public:
  HelperWriter(const wasm::Module& module, const Layout& layout, std::uint32_t memory)
      : layout_(layout),
        original_(memory),
        real_(layout.memory(memory)),
        shadow_(layout.shadow(memory)),
        limits_(module.memories[memory].limits) {}

  // Compares aligned blocks. Once one differs it follows the difference as far as it goes, past the
  // range, because a host that wrote one byte of a buffer has usually written the rest.
  // Each block is read once, since another thread may be changing it.
  std::string catch_up(bool was_read) {
    enum : std::uint32_t { kAt, kSize, kEnd, kLimit, kStart, kCount, kFlipped };
    code_.encoder().byte(3).byte(3).type(wasm::kI64).byte(1).type(wasm::kI32);
    code_.encoder().byte(1).type(wasm::kV128);
    code_.get(kAt).get(kSize).op(kI64Add).set(kEnd);
    memory_bytes().set(kLimit);
    // A thread can read the pages that another has added before it learns of the new size.
    if (!was_read) {
      code_.get(kLimit).get(kAt).op(kI64LtU).op(kBrIf, 0);
      code_.get(kLimit).get(kAt).op(kI64Sub).get(kSize).op(kI64LtU).op(kBrIf, 0);
    }
    code_.get(kAt).i64(-kBlock16).op(kI64And).set(kAt);

    code_.open(kLoop).get(kAt).get(kEnd).op(kI64GeU).op(kBrIf, 1);
    difference(kAt).tee(kFlipped).op(kV128AnyTrue).op(kI32Eqz).open(kIf);
    code_.get(kAt).i64(kBlock16).op(kI64Add).set(kAt).op(kBr, 1).end();

    code_.get(kAt).set(kStart).i32(0).set(kCount).open(kBlock).open(kLoop);
    code_.get(kCount).get(kFlipped).access(kV128Store, layout_.control(), kChangesAddress);
    code_.get(kAt).narrow(limits_).get(kAt).narrow(limits_).access(kV128Load, shadow_);
    code_.get(kFlipped).op(kV128Xor).access(kV128Store, shadow_);
    code_.get(kAt).i64(kBlock16).op(kI64Add).set(kAt);
    code_.get(kCount).i32(kBlock16).op(kI32Add).tee(kCount);
    code_.i32(kMaxChangeBytes).op(kI32Eq).op(kBrIf, 1);
    code_.get(kAt).get(kLimit).op(kI64GeU).op(kBrIf, 1);
    difference(kAt).tee(kFlipped).op(kV128AnyTrue).op(kBrIf, 0).end().end();

    code_.i32(original_).get(kStart).op(kF64ConvertI64U).get(kCount).i32(kChangesHook);
    code_.op(kCallIndirect, layout_.hook_type(kChangesHook), layout_.hooks());
    return code_.op(kBr, 0).end().end().take();
  }

  // The load has succeeded, but it may be narrower than the room that is left after it.
  std::string catch_up_at_load() {
    enum : std::uint32_t { kAddress, kRoom };
    code_.encoder().byte(1).byte(1).type(wasm::kI64);
    code_.get(kAddress).widen(limits_);
    memory_bytes().get(kAddress).widen(limits_).op(kI64Sub).tee(kRoom);
    code_.i64(kBlock16).get(kRoom).i64(kBlock16).op(kI64LtU).op(kSelect);
    return code_.call(layout_.helper(original_, Helper::kCatchUp)).end().take();
  }

  // The shadow goes first, since an access that fits the memory must never miss the shadow. It may
  // be larger already: after a failure here, or because the recorder has given up on following it.
  std::string grow() {
    enum : std::uint32_t { kAdded, kLacking };
    code_.encoder().byte(1).byte(1).type(wasm::kI64);
    code_.op(kMemorySize, real_).widen(limits_).get(kAdded).widen(limits_).op(kI64Add);
    code_.op(kMemorySize, shadow_).widen(limits_).op(kI64Sub).tee(kLacking);
    code_.i64(0).op(kI64GtS).open(kIf);
    code_.get(kLacking).narrow(limits_).op(kMemoryGrow, shadow_);
    code_.i64(-1).narrow(limits_).op(limits_.is_64 ? kI64Eq : kI32Eq).open(kIf);
    code_.i64(-1).narrow(limits_).op(kReturn).end().end();
    return code_.get(kAdded).op(kMemoryGrow, real_).end().take();
  }

 private:
  Assembler& memory_bytes() {
    return code_.op(kMemorySize, real_).widen(limits_).i64(kPageBits).op(kI64Shl);
  }
  Assembler& difference(std::uint32_t at) {
    code_.get(at).narrow(limits_).access(kV128Load, real_);
    return code_.get(at).narrow(limits_).access(kV128Load, shadow_).op(kV128Xor);
  }

  const Layout& layout_;
  std::uint32_t original_;
  std::uint32_t real_;
  std::uint32_t shadow_;
  const wasm::Limits& limits_;
  Assembler code_;
};

}  // namespace

std::string helper_body(const wasm::Module& module, const Layout& layout, std::uint32_t memory,
                        Helper which) {
  HelperWriter writer(module, layout, memory);
  if (which == Helper::kCatchUp) return writer.catch_up(/*was_read=*/false);
  if (which == Helper::kCatchUpAtLoad && module.memories[memory].limits.is_shared) {
    return writer.catch_up(/*was_read=*/true);
  }
  return which == Helper::kCatchUpAtLoad ? writer.catch_up_at_load() : writer.grow();
}

}  // namespace borescope::recording
