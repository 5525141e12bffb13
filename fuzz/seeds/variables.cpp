// Compiled with DWARF, as a seed for the reader of variables and types.
namespace std::__2 {
template <typename T>
struct vector {
  T* __begin_;
  T* __end_;
  T* __cap_;
};
template <typename T>
struct unique_ptr {
  T* __ptr_;
};
}  // namespace std::__2

enum Colour { kRed = 1, kBlue = 2 };
struct Base {
  int level : 5;
  Colour colour;
};
struct Node : virtual Base {
  char name[4];
  union {
    float real;
    long long wide;
  };
  std::__2::unique_ptr<Node> next;
  int (*visit)(int);
};
struct Pair {
  int first;
  short second;
};
volatile int sink = 3;

static int sum(Pair pair) {
  sink = pair.first;
  return pair.first + pair.second;
}

extern "C" int run() {
  static Node node;
  int numbers[2][2] = {{1, 2}, {3, sink}};
  const std::__2::vector<int> row = {numbers[0], numbers[1], numbers[1]};
  Node& same = node;
  same.next = {&node};
  for (int index = 0; index < 2; ++index) node.wide += sum({row.__begin_[index], short(sink)});
  return sink;
}
