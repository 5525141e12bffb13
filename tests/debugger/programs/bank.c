// For the tests of expressions, conditions, inlined calls and origins. They find lines by comments.
struct account {
  char name[8];
  int balance;
  struct account* next;
  unsigned is_open : 1;
};
enum kind { kDeposit, kFee = 4 };

struct account accounts[3] = {
    {"ada", 100, &accounts[1], 1}, {"bob", 50, &accounts[2], 1}, {"cy", 0, 0, 0}};
volatile int rounds = 10;
volatile int long_rounds = 3000;

__attribute__((noinline)) int fee(int amount) {
  return amount / 10 + rounds;  // FEE
}

__attribute__((noinline)) void pay(struct account* account, int amount) {
  enum kind kind = kFee;
  account->balance -= fee(amount) + kind;  // PAY
}

__attribute__((export_name("month"))) int month(void) {
  for (int day = 0; day < rounds; day++) {
    pay(&accounts[day % 2], day * 10);  // DAY
  }
  return accounts[0].balance;  // MONTH END
}

static inline __attribute__((always_inline)) int spin(int seed) {
  for (int turn = 0; turn < long_rounds; turn++) seed = seed * 31 + rounds;  // SPIN
  return seed;
}

__attribute__((export_name("churn"))) int churn(int seed) {
  rounds = seed;            // CHURN FIRST
  int mixed = spin(seed);   // CHURN CALL
  accounts[2].balance = 1;  // CHURN AFTER
  return mixed + rounds;
}

struct parcel {
  int weights[40];
};
struct parcel sent, received;

__attribute__((noinline)) int same(int value) {
  return value;  // SAME
}

__attribute__((export_name("ship"))) int ship(int first, int second) {
  sent.weights[7] = same(first * second);  // PRODUCT
  received = sent;                         // COPY
  return 1000 / received.weights[7];       // DIVIDE
}

// Optimised, the loop counts in the locals of both parameters.
__attribute__((noinline)) int weigh(const int* first, int count) {
  int total = 0;
#pragma clang loop unroll(disable)
  for (int index = 0; index < count; index++) total = total * 3 + first[index] + rounds;
  return total;
}

__attribute__((export_name("post"))) int post(int count) {
  return weigh(sent.weights + count, count) + 1;
}

int odd(int depth);
__attribute__((export_name("even"))) int even(int depth) {
  return depth == 0 ? 1 / depth : odd(depth - 1) + 1;
}
int odd(int depth) {
  return even(depth - 1) + 1;
}
