static int numbers[64];

__attribute__((noinline)) static void insert(int count, int number) {
  int place = count;
  while (place > 0 && numbers[place - 1] > number) {
    numbers[place] = numbers[place - 1];
    place--;
  }
  numbers[place] = number;
}

__attribute__((export_name("median"))) int median(int count) {
  unsigned seed = 1;
  for (int index = 0; index < count; index++) {
    seed = seed * 1664525 + 1013904223;
    insert(index, (int)(seed >> 24));
  }
  return numbers[count / 2];
}
