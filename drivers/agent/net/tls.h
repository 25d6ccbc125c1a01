/* The two ends of a TLS 1.2 connection that never resumes a session. */
#ifndef AGENT_TLS_H
#define AGENT_TLS_H

#include <openssl/ssl.h>
#include <stdint.h>

/* `identity` is a PEM file with the server's key and its self-signed certificate. */
SSL_CTX *tls_server(OSSL_LIB_CTX *library, const char *suite, const char *identity,
                    unsigned dh_bits);
SSL_CTX *tls_client(OSSL_LIB_CTX *library, const char *suite, const char *identity);
void tls_need_suite(const char *suite);
/* The MODP groups of RFC 2409 and RFC 3526, the one family that has all three sizes. */
EVP_PKEY *tls_modp_group(OSSL_LIB_CTX *library, unsigned bits);

/* Shakes hands, echoes one byte, and closes the socket. */
void tls_serve(SSL_CTX *server, int socket);

/* What a client saw. */
struct handshake {
    uint64_t done_ns; /* on the wall clock */
    const char *suite;
    int exchange_bits, signature_bits;
};

/* The other end of tls_serve(). It fails unless the handshake was full and the echo is right. */
struct handshake tls_visit(SSL_CTX *client, int socket);

#endif
