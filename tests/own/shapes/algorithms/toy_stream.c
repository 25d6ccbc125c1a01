#include "crypto_stream.h"

/* The agent has a function of this name too. */
unsigned char pad(unsigned long long place)
{
    return place % 251;
}

int crypto_stream_xor(unsigned char *out, const unsigned char *in, unsigned long long length,
                      const unsigned char *iv, const unsigned char *key)
{
    for (unsigned long long i = 0; i < length; i++)
        out[i] = in[i] ^ key[i % 4] ^ iv[i % 4] ^ pad(i);
    return 0;
}
