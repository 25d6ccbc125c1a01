/* The measuring program: `agent COMMAND name=value...`. */
#include "conditions.h"
#include "data.h"
#include "options.h"
#include "record.h"

#include <openssl/crypto.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

COMMAND(info)
{
    record_text("openssl", OpenSSL_version(OPENSSL_VERSION));
    record_text("openssl_built", OpenSSL_version(OPENSSL_BUILT_ON));
    record_text("cpu_settings", OpenSSL_version(OPENSSL_CPU_INFO));
    record_text("compiler_version", __VERSION__);
}

COMMAND(hash)
{
    record_file_hash("sha256", option_text("path"));
}

COMMAND(generate)
{
    uint64_t size = option_count("size");
    uint8_t *bytes = allocate(IO_BYTES);
    for (uint64_t at = 0; at < size; at += IO_BYTES) {
        size_t length = size - at < IO_BYTES ? size - at : IO_BYTES;
        generate(bytes, length, at);
        write_bytes(STDOUT_FILENO, bytes, length, NEXT);
    }
    free(bytes);
}

static struct command *commands;

void add_command(struct command *command)
{
    command->next = commands;
    commands = command;
}

static void on_deadline(int signal_number)
{
    (void)signal_number;
    static const char message[] = "agent: it was still working at its deadline\n";
    ssize_t written = write(STDERR_FILENO, message, sizeof message - 1);
    (void)written;
    _Exit(EXIT_FAILURE);
}

int main(int argc, char **argv)
{
    char name[32];
    snprintf(name, sizeof name, "%s", argc > 1 ? argv[1] : "");
    for (char *dash; (dash = strchr(name, '-'));)
        *dash = '_';
    for (const struct command *command = commands; command; command = command->next) {
        if (strcmp(command->name, name))
            continue;
        options_use(argv + 2);
        /* The agent ends by itself even if the controller is gone. Zero sets no deadline. */
        signal(SIGALRM, on_deadline);
        alarm(option_count("deadline"));
        /* Sooner, where the session's end shows that the controller has gone. */
        if (option_count("deadline"))
            prctl(PR_SET_PDEATHSIG, SIGKILL);
        if (has_option("pin"))
            pin_to_one_cpu();
        /* A machine's openssl.cnf could put an accelerator behind the software baseline. */
        OPENSSL_init_crypto(OPENSSL_INIT_NO_LOAD_CONFIG, NULL);
        command->run();
        record_end();
        return EXIT_SUCCESS;
    }
    fail("usage: agent COMMAND deadline=SECONDS name=value...");
}
