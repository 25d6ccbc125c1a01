/* The sizes of the IPv4 packets between the options `wire_address` and `wire_peer`. */
#ifndef AGENT_PACKETS_H
#define AGENT_PACKETS_H

/* Does nothing without the right to capture, or on an interface that is not like Ethernet. */
void packets_start(void);
/* Records `packet_sizes`, as "BYTES:COUNT ...", unless a packet was missed. */
void packets_record(void);

#endif
