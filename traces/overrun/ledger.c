// A ledger with a bug: a long name overruns its account, and the trap comes much later.
// docs/recording.md has the command that builds ledger.wasm, and the walk that finds the bug.

struct Account {
  char name[12];
  int* balance;
};

static struct Account accounts[8];
static int balances[8];
static int account_count;
static char input[64];

__attribute__((import_module("host"), import_name("report"))) void report(int account, int balance);

__attribute__((export_name("input"))) char* input_buffer(void) {
  return input;
}

static void copy_name(char* to, const char* from) {
  for (int index = 0; from[index] != 0; ++index) {
    to[index] = from[index];
  }
}

// The name is in the input buffer.
__attribute__((export_name("open"))) int open_account(void) {
  struct Account* account = &accounts[account_count];
  account->balance = &balances[account_count];
  copy_name(account->name, input);
  return account_count++;
}

__attribute__((export_name("deposit"))) void deposit(int account, int amount) {
  *accounts[account].balance += amount;
}

__attribute__((export_name("audit"))) void audit(void) {
  for (int account = 0; account < account_count; ++account) {
    report(account, *accounts[account].balance);
  }
}
