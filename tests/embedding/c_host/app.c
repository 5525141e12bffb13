// app ENGINE SPOOL: runs the engine on two threads, unloads it, and dies without warning.

#include <dlfcn.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>

static void* engine;
static void (*start)(const char*);
static void (*work)(void);
static void (*collect)(void);

static void* work_and_unload(void* unused) {
  work();
  dlclose(engine);
  return unused;
}

int main(int argc, char** argv) {
  if (argc != 3 || !(engine = dlopen(argv[1], RTLD_NOW))) return 2;
  *(void**)&start = dlsym(engine, "engine_start");
  *(void**)&work = dlsym(engine, "engine_work");
  *(void**)&collect = dlsym(engine, "engine_collect");
  start(argv[2]);
  work();
  collect();
  pthread_t thread;
  pthread_create(&thread, NULL, work_and_unload, NULL);
  pthread_join(thread, NULL);
  fflush(stdout);
  return raise(SIGKILL);
}
