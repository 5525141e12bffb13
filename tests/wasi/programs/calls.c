// Each export tries something of WASI, and returns what it was told or an error's number, negated.

#define WASI(name) __attribute__((import_module("wasi_snapshot_preview1"), import_name(#name)))
#define EXPORT(name) __attribute__((export_name(#name))) int name

struct Vector {
  char* bytes;
  int size;
};

struct Subscription {
  long long number;
  long long kind;
  long long subject;
  long long timeout;
  long long rest[2];
};

WASI(args_get) int args_get(char** items, char* text);
WASI(fd_close) int fd_close(int file);
WASI(fd_fdstat_set_flags) int fd_fdstat_set_flags(int file, int flags);
WASI(fd_prestat_dir_name) int fd_prestat_dir_name(int file, char* name, int size);
WASI(fd_read) int fd_read(int file, struct Vector* vectors, int count, int* done);
WASI(fd_write) int fd_write(int file, struct Vector* vectors, int count, int* done);
WASI(poll_oneoff)
int poll_oneoff(struct Subscription* waits, long long* events, int count, int* done);
WASI(path_open)
int path_open(int folder, int follow, const char* path, int size, int how, long long rights,
              long long inherited, int flags, int* file);
WASI(path_unlink_file) int path_unlink_file(int folder, const char* path, int size);

enum { kFolder = 3, kCreate = 1, kAppend = 1, kNonBlocking = 4, kRead = 2, kWrite = 64 };

static char text[1024];
static char* items[4];

static int length_of(const char* start) {
  int length = 0;
  while (start[length]) length++;
  return length;
}

static int open_argument(int index, int how, int rights, int flags) {
  int file;
  args_get(items, text);
  const int error =
      path_open(kFolder, 1, items[index], length_of(items[index]), how, rights, 0, flags, &file);
  return error ? -error : file;
}

static int copy_once(int from, int to) {
  char bytes[64];
  struct Vector vector = {bytes, sizeof bytes};
  int error = fd_read(from, &vector, 1, &vector.size);
  if (!error) error = fd_write(to, &vector, 1, &vector.size);
  return error ? -error : vector.size;
}

EXPORT(append)(void) {
  const int from = open_argument(1, 0, kRead, 0);
  if (from < 0) return from;
  const int to = open_argument(2, kCreate, kWrite, kAppend);
  return to < 0 ? to : copy_once(from, to);
}

EXPORT(unlink)(void) {
  args_get(items, text);
  return -path_unlink_file(kFolder, items[1], length_of(items[1]));
}

EXPORT(name_folder)(int file) {
  fd_prestat_dir_name(file, text, sizeof text);
  struct Vector vector = {text, length_of(text)};
  return -fd_write(1, &vector, 1, &vector.size);
}

EXPORT(copy_after_closing)(int file) {
  fd_close(file);
  return copy_once(0, 1);
}

EXPORT(copy_without_waiting)(void) {
  fd_fdstat_set_flags(0, kNonBlocking);
  return copy_once(0, 1);
}

// The sum of the numbers of the events: 1 for input, 10 and 100 for two clocks, 1000 for a late
// one.
EXPORT(poll)(long long nanoseconds) {
  static struct Subscription waits[] = {
      {1, 1, 0}, {10, 0, 1}, {100, 0, 1}, {1000, 0, 1, 1LL << 50}};
  static long long events[16];
  int count, sum = 0;
  waits[1].timeout = waits[2].timeout = nanoseconds;
  poll_oneoff(waits, events, 4, &count);
  while (count-- > 0) sum += events[4 * count];
  return sum;
}
