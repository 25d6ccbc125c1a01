/* TCP between the two ends of a link, at the option `address`. */
#ifndef AGENT_SOCKETS_H
#define AGENT_SOCKETS_H

#include <netinet/in.h>

struct in_addr option_address(const char *name);

/* Says "listening" once it is. */
int listen_at(const char *port_option);
/* These give up on a peer that is silent for `patience` seconds. */
int accept_from(int listener);
int connect_to(const char *port_option);
void wait_for_ever(int socket);

/* Fails with errno's reason. */
_Noreturn void lose_connection(void);
/* One byte, by which an end tells the other to go on. */
void send_signal(int socket);
void await_signal(int socket);

#endif
