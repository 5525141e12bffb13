# Each probe compiles these sources too, so they keep to C++20 without exceptions.
borescope_library(heap)
