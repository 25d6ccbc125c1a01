#include "load.h"

#include "../core/data.h"
#include "../core/options.h"
#include "../core/record.h"

#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

void load_open(struct load *load, size_t piece)
{
    load->task = task_from_options();
    load->session = session_open(&load->task);
    load->session->expected_tag = load->result;
    load->piece = piece;
    load->in = allocate(piece + MAX_TRAILER_BYTES);
    load->out = allocate(piece + MAX_TRAILER_BYTES);
    load->last = allocate(piece + MAX_TRAILER_BYTES);
    if (has_option("in")) {
        int file = open_file(option_text("in"), O_RDONLY);
        read_bytes(file, load->in, piece, 0);
        close(file);
    } else {
        generate(load->in, piece, 0);
    }
    if (load->task.is_operation)
        for (size_t base = 0; base < piece; base += load->task.block_bytes)
            load->in[base] &= 0x7f; /* below any modulus of full length */
}

void load_close(struct load *load)
{
    load->session->engine->close(load->session);
    free(load->in);
    free(load->out);
    free(load->last);
}

static void run_whole_messages(struct load *load, struct route route)
{
    const struct task *task = &load->task;
    struct packet packet = {load->session, task->iv,  task->associated, task->associated_bytes,
                            load->in,      route.out, load->size,       load->result};
    for (uint64_t left = load->requests; left--;) {
        packet.out = left ? route.out : route.last;
        if (!load->session->engine->run_message(&packet))
            fail(WRONG_TAG);
        if (route.hash) {
            hash_add(route.hash, packet.out, packet.length);
            hash_add(route.hash, load->result, task->result_bytes);
        }
    }
}

void run_pass(struct load *load, struct route route)
{
    struct session *session = load->session;
    if (load->task.authenticated && session->engine->run_message && route.out &&
        !route.submitted_ns && load->size <= load->piece) {
        run_whole_messages(load, route);
        return;
    }
    uint64_t request = 1;
    if (session->engine->foresees)
        session->message_bytes = load->size * (load->one_message ? load->requests : 1);
    if (load->one_message)
        session->engine->begin(session, load->task.iv);
    /* On a 32-bit CPU, the loop below would add a tenth to a stream of the shortest requests. */
    if (load->one_message && !route.hash && load->size <= load->piece) {
        for (size_t left = load->requests - 1; left; left--)
            session->engine->submit(session, load->in, route.out, load->size);
        request = load->requests;
    }
    for (; request <= load->requests; request++) {
        bool last_request = request == load->requests;
        if (!load->one_message)
            session->engine->begin(session, load->task.iv);
        for (uint64_t left = load->size; left;) {
            size_t length = left < load->piece ? left : load->piece;
            left -= length;
            uint8_t *out = last_request && !left ? route.last : route.out;
            session->engine->submit(session, load->in, out, length);
            if (route.hash && load->task.has_output) {
                session_wait(session);
                hash_add(route.hash, out, length);
            }
        }
        if (last_request && route.submitted_ns)
            *route.submitted_ns = engine_now_ns();
        if (last_request || !load->one_message) {
            session_finish(session, load->result);
            if (route.hash)
                hash_add(route.hash, load->result, load->task.result_bytes);
        }
    }
}
