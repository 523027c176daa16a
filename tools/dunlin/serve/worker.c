#include "tools/dunlin/serve/worker.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "agent/options/words.h"
#include "tools/dunlin/serve/reply.h"
#include "tools/dunlin/support/memory.h"

enum { MOST_MESSAGE_BYTES = 8192 };

// When memory runs out, the kernel should take a worker rather than the server or a JVM.
static void volunteer_for_killing(void) {
  FILE *score = fopen("/proc/self/oom_score_adj", "we");
  if (score == NULL) return;
  fputs("1000", score);
  fclose(score);
}

static FILE *become_worker(const struct worker *worker, pid_t server, const sigset_t *mask) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (getppid() != server) _exit(STATUS_FAILED);
  // libevent's handlers would tell the server.
  signal(SIGTERM, SIG_DFL);
  signal(SIGINT, SIG_DFL);
  sigprocmask(SIG_SETMASK, mask, NULL);
  volunteer_for_killing();
  dup2(worker->messages, STDERR_FILENO);
  FILE *out = fdopen(worker->answer, "w");
  if (out == NULL) out_of_memory();
  return out;
}

int worker_start(struct worker *worker, int (*work)(void *state, FILE *out), void *state) {
  *worker = (struct worker){.answer = memfd_create("answer", MFD_CLOEXEC),
                            .messages = memfd_create("messages", MFD_CLOEXEC)};
  pid_t server = getpid();
  sigset_t all, before;
  sigfillset(&all);
  sigprocmask(SIG_BLOCK, &all, &before);
  worker->pid = worker->answer < 0 || worker->messages < 0 ? -1 : fork();
  if (worker->pid == 0) {
    FILE *out = become_worker(worker, server, &before);
    int status = work(state, out);
    if (fclose(out) != 0) status = FAIL("cannot keep the answer: %s", strerror(errno));
    _exit(status);
  }
  int error = worker->pid < 0 ? errno : 0;
  sigprocmask(SIG_SETMASK, &before, NULL);
  if (error != 0) worker_release(worker, false);
  return error;
}

static void unmap(const void *bytes, size_t size, void *unused) {
  (void)unused;
  munmap((void *)bytes, size);
}

static void send_answer(int file, struct connection *connection, int code, const char *type) {
  size_t size = lseek(file, 0, SEEK_END);
  if (size > 0) {
    void *bytes = mmap(NULL, size, PROT_READ, MAP_SHARED, file, 0);
    struct evbuffer *body = evhttp_request_get_output_buffer(connection_request(connection));
    if (bytes == MAP_FAILED || evbuffer_add_reference(body, bytes, size, unmap, NULL) != 0)
      out_of_memory();
    madvise(bytes, size, MADV_DONTFORK);
  }
  reply_with_buffer(connection, code, type);
}

// The last line says why it failed, and those before it are warnings.
static void send_failure(int file, struct connection *connection, int code) {
  char said[MOST_MESSAGE_BYTES];
  off_t start = lseek(file, 0, SEEK_END) - (off_t)sizeof said;
  ssize_t size = pread(file, said, sizeof said, start > 0 ? start : 0);
  struct text all = word_trim((struct text){said, size > 0 ? size : 0});
  const char *newline = memrchr(all.bytes, '\n', all.size);
  struct text line = all;
  if (newline != NULL) line = (struct text){newline + 1, all.bytes + all.size - newline - 1};
  word_take(&line, "dunlin: ");
  reply_error(connection, code, "%.*s", (int)line.size, line.bytes);
}

void worker_reply(const struct worker *worker, int wait_status, struct connection *connection,
                  const char *type) {
  if (WIFSIGNALED(wait_status)) {
    int number = WTERMSIG(wait_status);
    const char *hint = number == SIGKILL ? ", as when memory runs out; try a shorter range" : "";
    say("the process that wrote an answer ended: %s%s", strsignal(number), hint);
    reply_error(connection, HTTP_INTERNAL, "the process that wrote the answer ended: %s%s",
                strsignal(number), hint);
  } else if (WEXITSTATUS(wait_status) == STATUS_DONE) {
    send_answer(worker->answer, connection, HTTP_OK, type);
  } else if (WEXITSTATUS(wait_status) == WORK_FOUND_NOTHING) {
    send_answer(worker->answer, connection, HTTP_NOTFOUND, type);
  } else if (WEXITSTATUS(wait_status) == WORK_UNAVAILABLE) {
    send_answer(worker->answer, connection, HTTP_SERVUNAVAIL, type);
  } else {
    send_failure(worker->messages, connection,
                 WEXITSTATUS(wait_status) == STATUS_BAD_USAGE ? HTTP_BADREQUEST : HTTP_INTERNAL);
  }
}

void worker_release(struct worker *worker, bool is_running) {
  if (is_running) kill(worker->pid, SIGKILL);
  close(worker->answer);
  close(worker->messages);
  worker->pid = 0;
}
