// Built natively and as Wasm. At each SHOW, both debuggers print the expressions after it.
#include <memory>
#include <optional>
#include <string>
#include <vector>

volatile int sink;
extern "C" __attribute__((noinline)) void stop(int value) {
  sink = value;
}

namespace shop {
enum Colour { kRed, kGreen = 5, kBlue = -2 };
enum class Size : unsigned char { kSmall = 1, kLarge = 200 };
enum Rights { kRead = 1, kWrite = 2, kRun = 4 };
struct Point {
  int x;
  int y;
};
struct Flags {
  unsigned ready : 1;
  int level : 5;
  unsigned long long wide : 40;
  Colour colour : 4;
};
union Word {
  unsigned number;
  unsigned char bytes[4];
  float real;
};
struct Named {
  char name[8];
};
struct Priced {
  double price;
};
struct Item : Named, Priced {
  short counts[2][3];
  struct {
    int hidden;
  };
  Item* next;

  __attribute__((noinline)) int total(int extra) const {
    stop(extra);  // SHOW extra; price; name; counts[1][2] + extra; this->hidden; *this
    return counts[0][0] + extra + sink;
  }
};
struct Root {
  int root = 11;
};
struct Left : virtual Root {
  int left = 12;
};
struct Right : virtual Root {
  int right = 13;
};
struct Diamond : Left, Right {};
Point corner = {-3, 4};
int table[40] = {1, 2};
}  // namespace shop

const char* motto = "fair \"trade\"\n";

static inline int scaled(shop::Point point, int factor) {
  const int product = point.x * factor;
  stop(product);  // SHOW point; factor; product; point.y - factor
  return product + point.y + sink;
}

__attribute__((noinline)) long long scalars(int small, long long large, double real, bool truth) {
  const unsigned char byte = small + 190;
  const signed char negative = -small;
  const float half = real / 2;
  const unsigned wrapped = small - 100;
  const __int128 huge = static_cast<__int128>(large) << 40;
  const long double precise = real;
  stop(1);  // SHOW small; large; real; truth; byte; negative; half; wrapped; huge; precise
  stop(2);  // SHOW wrapped > small; negative < 0; byte + byte; large >> 3; -small / 4; -small % 4
  stop(3);  // SHOW (char)(small + 55); (unsigned short)negative; (int)real; small ? half : 0
  return small + large + byte + negative + wrapped + (huge >> 50) + half + precise + truth + sink;
}

__attribute__((noinline)) int scopes(int count) {
  int total = 0;
  static int calls = 7;
  for (int index = 0; index < count; ++index) {
    const int count = index * 3 + sink;
    total += scaled({count, -index}, index + 2);
    ++calls;
    stop(index);  // SHOW index; count; total; calls
  }
  stop(4);  // SHOW count; total
  return total + calls;
}

__attribute__((noinline)) int aggregates(int seed) {
  using namespace shop;
  const auto colour = static_cast<Colour>(seed - 12);
  const Size size = Size::kLarge;
  const auto rights = static_cast<Rights>(seed / 2);
  Flags flags = {1, -9, 0xfedcba9876, kGreen};
  Word word = {0x3fc00000};
  Item last = {{"pen"}, {0.25}, {{1, 2, 3}, {4, 5, -6}}, {seed}, nullptr};
  Item first = last;
  first.next = &last;
  Point points[2] = {{seed, 2}, {3, 4}};
  Point& chosen = points[1];
  Point* cursor = points;
  Diamond diamond;
  const auto keep = [](void* address) { asm volatile("" : : "r"(address) : "memory"); };
  for (void* each : std::initializer_list<void*>{&flags, &word, &first, cursor, &diamond})
    keep(each);
  keep(&motto), keep(&corner), keep(table);
  stop(5);  // SHOW colour; size; rights; flags; word.real; word.bytes[3]; last; first.next->name[1]
  stop(6);  // SHOW points; chosen.y; *cursor; cursor[1].x; (cursor + 1)->y; &points[1] - cursor
  stop(7);  // SHOW shop::corner; shop::table; motto; *motto; *cursor@2; sizeof(flags); diamond.root
  stop(8);  // SHOW colour == shop::kBlue; (shop::Colour)5; flags.level * 2; diamond.right
  return first.total(seed) + colour + static_cast<int>(size) + rights + chosen.x;
}

__attribute__((noinline)) int containers(int seed) {
  std::string brief = "ada";
  std::string lengthy(30, static_cast<char>('a' + seed));
  lengthy = "a name that is too long to lie inside " + brief;
  std::vector<int> numbers = {seed, 2, 3};
  std::vector<std::string> words = {brief, "b"};
  std::vector<std::vector<shop::Point>> rows = {{{1, 2}}, {{3, 4}, {5, 6}}};
  for (const void* each : std::initializer_list<void*>{&brief, &lengthy, &numbers, &words, &rows}) {
    asm volatile("" : : "r"(each) : "memory");
  }
  stop(9);  // SHOW brief; lengthy; numbers; words; rows
  auto owned = std::make_unique<shop::Point>(shop::Point{seed, 8});
  auto shared = std::make_shared<std::string>("kept");
  std::shared_ptr<std::string> again;
  again = shared;
  std::optional<int> some = seed;
  std::optional<int> none;
  std::string_view view = brief;
  stop(10);  // LIBRARY
  return owned->x + *some + none.value_or(sink) + static_cast<int>(again->size() + view.size());
}

extern "C" int run() {
  sink = 10;
  const int seed = sink;
  int total = static_cast<int>(scalars(seed, -5000000000LL * seed, seed + 0.5, seed > 3));
  total ^= scopes(seed / 3);
  total ^= aggregates(seed);
  return total ^ containers(seed);
}

int main() {
  sink = run();
}
