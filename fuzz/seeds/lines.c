// Compiled with DWARF, as a seed for the reader of line tables.
__attribute__((export_name("sum"))) int sum(const int* values, int count) {
  int total = 0;
  while (count-- > 0) total += values[count];
  return total;
}
