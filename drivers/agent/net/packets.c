#include "packets.h"

#include "../core/record.h"
#include "sockets.h"

#include <ifaddrs.h>
#include <linux/filter.h>
#include <linux/if_ether.h>
#include <linux/if_packet.h>
#include <linux/virtio_net.h>
#include <net/if.h>
#include <netinet/ip.h>
#include <poll.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define HEADERS_BYTES 128
#define BUFFER_BYTES (16 << 20)
#define UDP_HEADER_BYTES 8

static int capture = -1, stopping[2];
static pthread_t reader;
static struct in_addr own, peer;
static unsigned counts[IP_MAXPACKET + 1];

static unsigned interface_with(struct in_addr address)
{
    struct ifaddrs *all;
    unsigned index = 0;
    if (getifaddrs(&all))
        return 0;
    for (const struct ifaddrs *each = all; each; each = each->ifa_next)
        if (each->ifa_addr && each->ifa_addr->sa_family == AF_INET &&
            ((struct sockaddr_in *)each->ifa_addr)->sin_addr.s_addr == address.s_addr)
            index = if_nametoindex(each->ifa_name);
    freeifaddrs(all);
    return index;
}

/* What the kernel has joined, or left for the card to split, counts as the wire carries it. */
static void count(const uint8_t *packet, unsigned segment_bytes)
{
    struct iphdr ip;
    memcpy(&ip, packet, sizeof ip);
    bool is_ours = (ip.saddr == own.s_addr && ip.daddr == peer.s_addr) ||
                   (ip.saddr == peer.s_addr && ip.daddr == own.s_addr);
    if (ip.version != 4 || !is_ours)
        return;
    unsigned length = ntohs(ip.tot_len), headers = 4 * ip.ihl;
    headers += ip.protocol == IPPROTO_TCP ? 4 * (packet[headers + 12] >> 4) : UDP_HEADER_BYTES;
    for (; segment_bytes && length > headers + segment_bytes; length -= segment_bytes)
        counts[headers + segment_bytes]++;
    counts[length]++;
}

static void *read_packets(void *unused)
{
    struct pollfd sources[] = {{.fd = capture, .events = POLLIN},
                               {.fd = stopping[0], .events = POLLIN}};
    struct {
        struct virtio_net_hdr offloads;
        uint8_t frame[HEADERS_BYTES];
    } seen;
    while (poll(sources, 2, -1) > 0 && sources[0].revents)
        if (recv(capture, &seen, sizeof seen, 0) > 0 &&
            (seen.frame[12] << 8 | seen.frame[13]) == ETH_P_IP)
            count(seen.frame + ETH_HLEN, seen.offloads.gso_size);
    return unused;
}

void packets_start(void)
{
    own = option_address("wire_address");
    peer = option_address("wire_peer");
    struct sockaddr_ll link = {.sll_family = AF_PACKET,
                               .sll_protocol = htons(ETH_P_ALL),
                               .sll_ifindex = interface_with(own)};
    if (!link.sll_ifindex || (capture = socket(AF_PACKET, SOCK_RAW, 0)) < 0)
        return;
    struct sock_fprog headers_only = {1, &(struct sock_filter){BPF_RET, 0, 0, HEADERS_BYTES}};
    /* Only the machine's real root may go beyond its limit. */
    if (setsockopt(capture, SOL_SOCKET, SO_RCVBUFFORCE, &(int){BUFFER_BYTES}, sizeof(int)))
        setsockopt(capture, SOL_SOCKET, SO_RCVBUF, &(int){BUFFER_BYTES}, sizeof(int));
    if (setsockopt(capture, SOL_SOCKET, SO_ATTACH_FILTER, &headers_only, sizeof headers_only) ||
        setsockopt(capture, SOL_PACKET, PACKET_VNET_HDR, &(int){1}, sizeof(int)) ||
        bind(capture, (struct sockaddr *)&link, sizeof link) || pipe(stopping) ||
        pthread_create(&reader, NULL, read_packets, NULL)) {
        close(capture);
        capture = -1;
    }
}

void packets_record(void)
{
    if (capture < 0)
        return;
    close(stopping[1]);
    pthread_join(reader, NULL);
    struct tpacket_stats totals;
    bool is_whole =
        !getsockopt(capture, SOL_PACKET, PACKET_STATISTICS, &totals, &(socklen_t){sizeof totals}) &&
        !totals.tp_drops;
    close(capture);
    char *text;
    size_t length;
    FILE *list = is_whole ? open_memstream(&text, &length) : NULL;
    if (!list)
        return;
    for (unsigned bytes = 0; bytes <= IP_MAXPACKET; bytes++)
        if (counts[bytes])
            fprintf(list, "%u:%u ", bytes, counts[bytes]);
    fclose(list);
    record_text("packet_sizes", text);
    free(text);
}
