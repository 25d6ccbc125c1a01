#include "sockets.h"

#include "../core/options.h"
#include "../core/record.h"

#include <arpa/inet.h>
#include <errno.h>
#include <netinet/tcp.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

struct in_addr option_address(const char *name)
{
    struct in_addr address;
    if (!inet_pton(AF_INET, option_text(name), &address))
        fail("%s=%s is not an IPv4 address", name, option_text(name));
    return address;
}

static struct sockaddr_in place(const char *port_option)
{
    return (struct sockaddr_in){.sin_family = AF_INET,
                                .sin_port = htons(option_count(port_option)),
                                .sin_addr = option_address("address")};
}

static int tuned(int made)
{
    signal(SIGPIPE, SIG_IGN);
    struct timeval patience = {.tv_sec = option_count("patience")};
    if (made < 0 || setsockopt(made, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int)) ||
        setsockopt(made, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience) ||
        setsockopt(made, SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof patience))
        fail("a socket cannot be made: %s", strerror(errno));
    return made;
}

int listen_at(const char *port_option)
{
    struct sockaddr_in address = place(port_option);
    int listener = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (listener < 0 || setsockopt(listener, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int)) ||
        bind(listener, (struct sockaddr *)&address, sizeof address) || listen(listener, SOMAXCONN))
        fail("it cannot listen at %s, port %s: %s. Check `address` in the lab file, and that the "
             "port is free.",
             option_text("address"), option_text(port_option), strerror(errno));
    fprintf(stderr, "listening at %s\n", port_option);
    return listener;
}

int accept_from(int listener)
{
    return tuned(accept4(listener, NULL, NULL, SOCK_CLOEXEC));
}

int connect_to(const char *port_option)
{
    struct sockaddr_in address = place(port_option);
    int made = tuned(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0));
    if (connect(made, (struct sockaddr *)&address, sizeof address))
        fail("it cannot connect to %s, port %s: %s. Check the link and its firewalls.",
             option_text("address"), option_text(port_option),
             strerror(errno == EINPROGRESS ? ETIMEDOUT : errno));
    return made;
}

void wait_for_ever(int socket)
{
    setsockopt(socket, SOL_SOCKET, SO_RCVTIMEO, &(struct timeval){0}, sizeof(struct timeval));
}

void lose_connection(void)
{
    if (errno == EAGAIN)
        fail("nothing crossed the link for %s s.", option_text("patience"));
    fail("the connection was lost: %s.", errno ? strerror(errno) : "the other end closed it");
}

void send_signal(int socket)
{
    if (write(socket, "", 1) != 1)
        lose_connection();
}

void await_signal(int socket)
{
    errno = 0;
    if (read(socket, &(char){0}, 1) != 1)
        lose_connection();
}
