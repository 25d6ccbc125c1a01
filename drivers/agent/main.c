/* The measuring program: `agent COMMAND name=value...`. */
#include "commands.h"
#include "conditions.h"
#include "data.h"
#include "link_commands.h"
#include "openssl_settings.h"
#include "options.h"
#include "record.h"

#include <openssl/crypto.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

static void command_info(void)
{
    record_text("openssl", OpenSSL_version(OPENSSL_VERSION));
    record_text("openssl_built", OpenSSL_version(OPENSSL_BUILT_ON));
    record_text("cpu_settings", OpenSSL_version(OPENSSL_CPU_INFO));
    record_text("compiler_version", __VERSION__);
}

static void command_hash(void)
{
    record_file_hash("sha256", option_text("path"));
}

static void command_generate(void)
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

static const struct {
    const char *name;
    void (*run)(void);
} commands[] = {
    {"info", command_info},
    {"hash", command_hash},
    {"generate", command_generate},
    {"crypt", command_crypt},
    {"file", command_file},
    {"sink", command_sink},
    {"latency", command_latency},
    {"connection-rate", command_connection_rate},
    {"physical", command_physical},
    {"openssl-settings", command_openssl_settings},
    LINK_COMMANDS,
#ifdef AGENT_DRIVES
    {"bring-up", command_bring_up},
    {"round-trip", command_round_trip},
#endif
};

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
    for (size_t i = 0; argc > 1 && i < sizeof commands / sizeof *commands; i++) {
        if (strcmp(commands[i].name, argv[1]))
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
        commands[i].run();
        record_end();
        return EXIT_SUCCESS;
    }
    fail("usage: agent COMMAND deadline=SECONDS name=value...");
}
