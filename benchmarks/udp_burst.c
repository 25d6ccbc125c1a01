/*
 * udp_burst PACKETS BYTES ROUNDS: sends bursts from the namespace a to 192.0.2.2 in the namespace
 * b, and fails unless each packet arrives whole and in its turn. Each round is one counted stretch.
 */
#include "../drivers/agent/core/marks.h"

#include <arpa/inet.h>
#include <assert.h>
#include <fcntl.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define MOST_BYTES 1400

static int socket_in(const char *namespace)
{
    assert(!setns(open(namespace, O_RDONLY), CLONE_NEWNET));
    return socket(AF_INET, SOCK_DGRAM, 0);
}

int main(int count, char **words)
{
    assert(count == 4 && atoi(words[2]) <= MOST_BYTES);
    int packets = atoi(words[1]), bytes = atoi(words[2]);
    int sender = socket_in("/run/netns/a"), receiver = socket_in("/run/netns/b");
    struct sockaddr_in address = {AF_INET, htons(9), {inet_addr("192.0.2.2")}, {0}};
    assert(!bind(receiver, (struct sockaddr *)&address, sizeof address));
    assert(!connect(sender, (struct sockaddr *)&address, sizeof address));
    /* As packets that a network card hands over together, the burst is not interrupted. */
    assert(!sched_setscheduler(0, SCHED_FIFO, &(struct sched_param){1}));
    alarm(120);
    char sent[MOST_BYTES], received[MOST_BYTES];
    for (int round = 0; round < atoi(words[3]); round++) {
        COUNT_FROM_HERE();
        for (int n = 0; n < packets; n++)
            assert(write(sender, memset(sent, n, bytes), bytes) == bytes);
        for (int n = 0; n < packets; n++) {
            assert(read(receiver, received, sizeof received) == bytes);
            assert(!memcmp(received, memset(sent, n, bytes), bytes));
        }
        COUNT_TO_HERE();
    }
    return 0;
}
