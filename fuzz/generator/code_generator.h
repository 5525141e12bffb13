#pragma once

#include <span>
#include <string>

#include "core/wasm/encoder.h"
#include "fuzz/generator/plan.h"

namespace borescope::fuzz {

// Writes valid code that usually ends, seldom traps, and leaves its results where they can be seen.
class CodeGenerator {
 public:
  // `budget` is roughly the number of instructions.
  CodeGenerator(Scope scope, int budget) : scope_(std::move(scope)), budget_(budget) {}

  // Each of these may be called once. The whole body of the scope's function, with its locals:
  std::string body();
  // Code that leaves the stack as it found it:
  std::string statements();
  // With its `end`:
  std::string constant(wasm::ValueType type);

 private:
  // code_generator.cpp
  wasm::Opcode choose_opcode(wasm::ValueType wanted);
  void emit(wasm::Opcode opcode, std::uint32_t index = 0);
  void emit_integer(wasm::ValueType type, std::uint64_t value);
  void emit(const Plan& plan);
  bool try_value(wasm::Opcode opcode, wasm::ValueType type);
  void operand(const Need& need);
  void value(wasm::ValueType type);
  void simple_value(wasm::ValueType type);
  void consume(std::span<const wasm::ValueType> types);
  void statement(wasm::Opcode opcode);
  void sequence(std::span<const wasm::ValueType> results);

  // block_generator.cpp
  struct Signature {
    wasm::BlockType block;
    std::vector<wasm::ValueType> params;
    std::vector<wasm::ValueType> results;
  };
  std::optional<Signature> signature_leaving(std::vector<wasm::ValueType> results);
  void open(wasm::Opcode opcode, const Signature& signature,
            std::vector<wasm::CatchClause> catches = {});
  void close();
  void block_statement(wasm::Opcode opcode);
  void block(wasm::Opcode opcode, const Signature& signature);
  void large_array();
  void loop(const Signature& signature);
  void throwing_sequence(const Signature& signature);
  void legacy_try(const Signature& signature);
  void try_table(const Signature& signature);
  void caught_exception();

  Scope scope_;
  int budget_;
  int depth_ = 0;
  std::optional<std::uint32_t> loop_counter_;  // A local that other code does not know of.
  wasm::Encoder code_;
};

}  // namespace borescope::fuzz
