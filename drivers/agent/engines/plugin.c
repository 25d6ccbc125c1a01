/* Somebody else's OpenSSL provider or engine: the option `plugin`, perhaps in the file `module`. */
#define OPENSSL_SUPPRESS_DEPRECATED
#include "../core/options.h"
#include "../core/record.h"
#include "engine.h"

#include <errno.h>
#include <limits.h>
#include <openssl/err.h>
#include <openssl/evp.h>
#include <openssl/provider.h>
#include <stdlib.h>
#include <string.h>
#if !defined OPENSSL_NO_ENGINE && __has_include(<openssl/engine.h>)
#include <openssl/engine.h>
#define HAS_ENGINES
#endif

/* With only two providers loaded, this is the plug-in, whatever it calls itself. */
#define NOT_DEFAULT "provider!=default"

/* OpenSSL would look for a relative path in its own folder. */
static const char *whole_path(const char *option)
{
    static char path[PATH_MAX];
    if (!realpath(option_text(option), path))
        skip("%s: %s. Correct `%s` in the lab file.", option_text(option), strerror(errno), option);
    return path;
}

static void need_loaded(bool is_loaded)
{
    if (is_loaded)
        return;
    const char *text = "";
    const char *reason = ERR_reason_error_string(ERR_get_error_all(NULL, NULL, NULL, &text, NULL));
    skip("OpenSSL cannot load %s (%s: %s). Give its file as `module` in the lab file, and check "
         "that it is for OpenSSL 3 on this machine.",
         option_text("plugin"), reason ? reason : "no reason", text);
}

static void need_offered(bool is_offered, const struct task *task)
{
    if (!is_offered)
        skip("%s does not offer %s. Exclude that from the study.", option_text("plugin"),
             task->algorithm);
}

/* A context apart, so that the agent's own checks stay in software. */
static OSSL_LIB_CTX *load_provider(void)
{
    OSSL_LIB_CTX *library = OSSL_LIB_CTX_new();
    if (has_option("config"))
        need_loaded(OSSL_LIB_CTX_load_config(library, whole_path("config")));
    const char *name = has_option("module") ? whole_path("module") : option_text("plugin");
    need_loaded(OSSL_PROVIDER_load(library, name));
    /* Many providers leave part of their work to it. */
    need_openssl(OSSL_PROVIDER_load(library, "default"), "load its default provider");
    return library;
}

static bool provider_offers(OSSL_LIB_CTX *library, const struct task *task)
{
    bool is_mac = task->hmac_digest;
    EVP_CIPHER *cipher = EVP_CIPHER_fetch(library, task->openssl_name, NOT_DEFAULT);
    EVP_MD *digest =
        EVP_MD_fetch(library, is_mac ? task->hmac_digest : task->openssl_name, NOT_DEFAULT);
    EVP_MAC *mac = is_mac ? EVP_MAC_fetch(library, "hmac", NOT_DEFAULT) : NULL;
    bool is_offered = cipher || digest || mac;
    EVP_CIPHER_free(cipher);
    EVP_MD_free(digest);
    EVP_MAC_free(mac);
    ERR_clear_error();
    return is_offered;
}

static struct session *open_in_provider(const struct task *task)
{
    static OSSL_LIB_CTX *library;
    if (!library)
        library = load_provider();
    need_offered(provider_offers(library, task), task);
    return evp_open_from(task, (struct evp_source){.library = library, .query = NOT_DEFAULT});
}

#ifdef HAS_ENGINES
/* It is made the default for nothing, so that the agent's own checks stay in software. */
static ENGINE *load_engine(void)
{
    ENGINE *engine = ENGINE_by_id(has_option("module") ? "dynamic" : option_text("plugin"));
    need_loaded(engine);
    if (has_option("module"))
        need_loaded(ENGINE_ctrl_cmd_string(engine, "SO_PATH", whole_path("module"), 0) &&
                    ENGINE_ctrl_cmd_string(engine, "LOAD", NULL, 0));
    need_loaded(ENGINE_init(engine));
    return engine;
}

static bool engine_offers(ENGINE *engine, const struct task *task)
{
    const EVP_CIPHER *cipher = EVP_get_cipherbyname(task->openssl_name);
    const EVP_MD *digest = EVP_get_digestbyname(task->openssl_name);
    return cipher ? ENGINE_get_cipher(engine, EVP_CIPHER_get_nid(cipher)) != NULL
                  : digest && ENGINE_get_digest(engine, EVP_MD_get_type(digest));
}
#endif

static struct session *open_in_engine(const struct task *task)
{
#ifdef HAS_ENGINES
    static ENGINE *engine;
    if (!engine)
        engine = load_engine();
    need_offered(engine_offers(engine, task), task);
    return evp_open_from(task, (struct evp_source){.engine = engine});
#else
    skip("this OpenSSL has no engines. Use a provider for %s.", task->algorithm);
#endif
}

const struct engine plugin_provider_engine = {.name = "plugin-provider", .open = open_in_provider};
const struct engine plugin_engine_engine = {.name = "plugin-engine", .open = open_in_engine};
