// Prints its arguments, its environment and its input, then exits with the number of arguments.

#define WASI(name) __attribute__((import_module("wasi_snapshot_preview1"), import_name(#name)))

struct Vector {
  char* bytes;
  int size;
};

WASI(args_sizes_get) int args_sizes_get(int* count, int* size);
WASI(args_get) int args_get(char** items, char* text);
WASI(environ_sizes_get) int environ_sizes_get(int* count, int* size);
WASI(environ_get) int environ_get(char** items, char* text);
WASI(fd_read) int fd_read(int stream, struct Vector* vectors, int count, int* done);
WASI(fd_write) int fd_write(int stream, struct Vector* vectors, int count, int* done);
WASI(clock_time_get) int clock_time_get(int clock, long long precision, long long* time);
WASI(poll_oneoff) int poll_oneoff(long long* waits, long long* events, int count, int* done);
WASI(random_get) int random_get(void* bytes, int size);
WASI(proc_exit) void proc_exit(int status);
__attribute__((import_module("env"), import_name("unlink"))) int unlink_file(const char* path);

static char text[256];
static char* items[16];

static int print(int stream, char* bytes, int size) {
  struct Vector vectors[] = {{bytes, size}, {"\n", 1}};
  return fd_write(stream, vectors, 2, &size);
}

static void print_items(int count) {
  for (int index = 0; index < count; index++)
    print(1, items[index], __builtin_strlen(items[index]));
}

unsigned long strlen(const char* start) {
  const char* end = start;
  while (*end) end++;
  return end - start;
}

__attribute__((export_name("_start"))) void start(void) {
  int arguments, variables, size;
  args_sizes_get(&arguments, &size);
  args_get(items, text);
  print_items(arguments);
  environ_sizes_get(&variables, &size);
  environ_get(items, text);
  print_items(variables);
  struct Vector input = {text, sizeof text};
  fd_read(0, &input, 1, &size);
  print(2, text, size);
  proc_exit(arguments - 1);
}

__attribute__((export_name("lottery"))) long long lottery(void) {
  long long time, bytes;
  clock_time_get(0, 1, &time);
  random_get(&bytes, sizeof bytes);
  print(1, "drawn", 5);
  return time ^ bytes;
}

// Whether the monotonic clock has moved on by as much as it slept.
__attribute__((export_name("nap"))) int nap(int nanoseconds) {
  static long long wait[6] = {0, 0, 1}, event[4];
  long long before, after;
  int count;
  wait[3] = nanoseconds;
  clock_time_get(1, 1, &before);
  poll_oneoff(wait, event, 1, &count);
  clock_time_get(1, 1, &after);
  return count == 1 && after - before >= nanoseconds;
}

__attribute__((export_name("write_to"))) int write_to(int stream, char* bytes) {
  return print(stream, bytes, 4);
}

__attribute__((export_name("remove"))) int remove_file(void) {
  return unlink_file("file");
}
