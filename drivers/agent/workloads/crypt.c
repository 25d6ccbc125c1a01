/* Streams stdin through an engine to stdout, in the format of `openssl enc -K -iv`. */
#include "../core/data.h"
#include "../core/options.h"
#include "../core/record.h"
#include "../engines/engine.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

/* A stream's length is unknown, so what may turn out to be its tag or padding is held back. */
#define HELD_BYTES 16

static void process(struct session *session, uint8_t *bytes, size_t length)
{
    if (length)
        session->engine->submit(session, bytes, bytes, length);
    session_wait(session);
}

static void process_end(struct session *session, uint8_t *bytes, size_t length)
{
    const struct task *task = session->task;
    uint8_t result[MAX_RESULT_BYTES];
    if (task->padded && !task->decrypt)
        length = pad(bytes, length);
    if (task->authenticated && task->decrypt) {
        if (length < TAG_BYTES)
            fail("the input is shorter than a tag. It was cut short, or is not %s.",
                 task->algorithm);
        length -= TAG_BYTES;
        memcpy(result, bytes + length, TAG_BYTES);
    }
    if ((task->padded || task->is_operation) && length % task->block_bytes)
        fail("the input is not whole blocks of %zu bytes. It was cut short, or is not for %s.",
             task->block_bytes, task->algorithm);
    process(session, bytes, length);
    session_finish(session, result);
    if (task->padded && task->decrypt)
        length = unpad(bytes, length);
    if (task->has_output)
        write_bytes(STDOUT_FILENO, bytes, length, NEXT);
    if (!task->decrypt)
        write_bytes(STDOUT_FILENO, result, task->result_bytes, NEXT);
}

COMMAND(crypt)
{
    /* It has no deadline, and must not outlive the command that started it. */
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    struct task task = task_from_options();
    struct session *session = session_open(&task);
    const size_t full = IO_BYTES + HELD_BYTES;
    uint8_t *bytes = allocate(full + AES_BLOCK_BYTES);
    session->engine->begin(session, task.iv);
    size_t length = read_bytes(STDIN_FILENO, bytes, full, NEXT);
    while (length == full) {
        process(session, bytes, IO_BYTES);
        if (task.has_output)
            write_bytes(STDOUT_FILENO, bytes, IO_BYTES, NEXT);
        memcpy(bytes, bytes + IO_BYTES, HELD_BYTES);
        length = HELD_BYTES + read_bytes(STDIN_FILENO, bytes + HELD_BYTES, IO_BYTES, NEXT);
    }
    process_end(session, bytes, length);
    session->engine->close(session);
    free(bytes);
}
