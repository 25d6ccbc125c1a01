#include "tls.h"

#include "../core/meter.h"
#include "../core/openssl_settings.h"
#include "../core/options.h"
#include "../core/record.h"
#include "../engines/engine.h"

#include <openssl/bn.h>
#include <openssl/core_names.h>
#include <openssl/param_build.h>
#include <unistd.h>

static SSL_CTX *new_context(OSSL_LIB_CTX *library, const SSL_METHOD *method, const char *suite)
{
    SSL_CTX *context = SSL_CTX_new_ex(library, NULL, method);
    need_openssl(context, "start TLS");
    /* 1024-bit keys are below every other level. */
    if (has_option("short_keys"))
        SSL_CTX_set_security_level(context, 0);
    SSL_CTX_set_options(context, SSL_OP_NO_TICKET);
    SSL_CTX_set_session_cache_mode(context, SSL_SESS_CACHE_OFF);
    need_openssl(SSL_CTX_set_max_proto_version(context, TLS1_2_VERSION) &&
                     SSL_CTX_set1_groups_list(context, "P-256"),
                 "offer TLS 1.2 with P-256");
    if (!settings_allow_suite(suite) || !SSL_CTX_set_cipher_list(context, suite))
        skip("this OpenSSL does not offer %s. Choose another `algorithm`, or another machine.",
             suite);
    return context;
}

void tls_need_suite(const char *suite)
{
    SSL_CTX_free(new_context(NULL, TLS_method(), suite));
}

EVP_PKEY *tls_modp_group(OSSL_LIB_CTX *library, unsigned bits)
{
    BIGNUM *prime = bits == 1024   ? BN_get_rfc2409_prime_1024(NULL)
                    : bits == 2048 ? BN_get_rfc3526_prime_2048(NULL)
                                   : BN_get_rfc3526_prime_4096(NULL);
    OSSL_PARAM_BLD *builder = OSSL_PARAM_BLD_new();
    need_openssl(prime && builder &&
                     OSSL_PARAM_BLD_push_BN(builder, OSSL_PKEY_PARAM_FFC_P, prime) &&
                     OSSL_PARAM_BLD_push_uint(builder, OSSL_PKEY_PARAM_FFC_G, 2),
                 "describe the DH group");
    OSSL_PARAM *parameters = OSSL_PARAM_BLD_to_param(builder);
    EVP_PKEY_CTX *maker = EVP_PKEY_CTX_new_from_name(library, "DH", NULL);
    EVP_PKEY *group = NULL;
    need_openssl(parameters && maker && EVP_PKEY_fromdata_init(maker) > 0 &&
                     EVP_PKEY_fromdata(maker, &group, EVP_PKEY_KEY_PARAMETERS, parameters) > 0,
                 "make the DH group");
    EVP_PKEY_CTX_free(maker);
    OSSL_PARAM_free(parameters);
    OSSL_PARAM_BLD_free(builder);
    BN_free(prime);
    return group;
}

SSL_CTX *tls_server(OSSL_LIB_CTX *library, const char *suite, const char *identity,
                    unsigned dh_bits)
{
    SSL_CTX *context = new_context(library, TLS_server_method(), suite);
    need_openssl(SSL_CTX_use_certificate_file(context, identity, SSL_FILETYPE_PEM) &&
                     SSL_CTX_use_PrivateKey_file(context, identity, SSL_FILETYPE_PEM),
                 "load the server's key");
    if (dh_bits)
        need_openssl(SSL_CTX_set0_tmp_dh_pkey(context, tls_modp_group(library, dh_bits)),
                     "use the DH group");
    return context;
}

SSL_CTX *tls_client(OSSL_LIB_CTX *library, const char *suite, const char *identity)
{
    SSL_CTX *context = new_context(library, TLS_client_method(), suite);
    need_openssl(SSL_CTX_load_verify_file(context, identity), "load the certificate");
    SSL_CTX_set_verify(context, SSL_VERIFY_PEER, NULL);
    /* A board without a battery wakes up in 1970. */
    X509_VERIFY_PARAM_set_flags(SSL_CTX_get0_param(context), X509_V_FLAG_NO_CHECK_TIME);
    return context;
}

static SSL *new_connection(SSL_CTX *context, int socket)
{
    SSL *connection = SSL_new(context);
    need_openssl(connection && SSL_set_fd(connection, socket), "start a connection");
    return connection;
}

void tls_serve(SSL_CTX *server, int socket)
{
    SSL *connection = new_connection(server, socket);
    uint8_t byte;
    need_openssl(SSL_accept(connection) == 1 && SSL_read(connection, &byte, 1) == 1 &&
                     SSL_write(connection, &byte, 1) == 1,
                 "serve a client");
    SSL_free(connection);
    close(socket);
}

struct handshake tls_visit(SSL_CTX *client, int socket)
{
    SSL *connection = new_connection(client, socket);
    need_openssl(SSL_connect(connection) == 1, "shake hands");
    struct handshake seen = {.done_ns = wall_ns(), .suite = SSL_get_cipher_name(connection)};

    uint8_t sent = (uint8_t)seen.done_ns, echoed = (uint8_t)~sent;
    need_openssl(SSL_write(connection, &sent, 1) == 1 && SSL_read(connection, &echoed, 1) == 1,
                 "exchange a byte");
    EVP_PKEY *share;
    if (echoed != sent)
        fail("wrong output: the server's echo differs");
    if (SSL_session_reused(connection) || !SSL_get_peer_tmp_key(connection, &share))
        fail("a handshake had no key exchange");
    seen.exchange_bits = EVP_PKEY_get_bits(share);
    seen.signature_bits =
        EVP_PKEY_get_bits(X509_get0_pubkey(SSL_get0_peer_certificate(connection)));
    EVP_PKEY_free(share);
    SSL_free(connection);
    close(socket);
    return seen;
}
