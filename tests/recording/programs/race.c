// Four threads count without a lock, and under one, while they make the memory grow.
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { kThreads = 4, kRounds = 20000, kBlockBytes = 3 << 20 };

static volatile int racing;
static int guarded;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_barrier_t start;

static void* count(void* unused) {
  (void)unused;
  pthread_barrier_wait(&start);
  unsigned seen = 0;
  for (int round = 0; round < kRounds; ++round) {
    racing = racing + 1;
    seen = seen * 31 + racing;
    if (round % 10 != 0) continue;
    pthread_mutex_lock(&lock);
    ++guarded;
    pthread_mutex_unlock(&lock);
  }
  char* block = malloc(kBlockBytes);
  memset(block + kBlockBytes - 64, (int)seen, 64);
  return block;
}

int main(void) {
  pthread_t threads[kThreads];
  pthread_barrier_init(&start, NULL, kThreads);
  for (int index = 0; index < kThreads; ++index) pthread_create(&threads[index], NULL, count, NULL);
  int sum = 0;
  for (int index = 0; index < kThreads; ++index) {
    void* block = NULL;
    pthread_join(threads[index], &block);
    sum += ((char*)block)[kBlockBytes - 1];
  }
  printf("%d under the lock\n", guarded);
  fprintf(stderr, "%d without, and a sum of %d\n", racing, sum);
}
