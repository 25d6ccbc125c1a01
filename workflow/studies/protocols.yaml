title: Whole protocols
# Each sample sets up a tunnel, so six of them are all that a cell gets.
budget: 0
matrix:
  # Every rung of the ladder that each tunnel has.
  - workload: file
    tunnel: [direct, tls, ssh, openvpn, ipsec, wireguard]
    size: 16 MiB
    link_rate: [100 Mbit/s, unshaped]

  - workload: latency
    tunnel: [direct, tls, ssh, openvpn, ipsec]
    algorithm: aes-256-gcm
    size: &payloads [56, 1000, 8000, 16000]
  - workload: latency
    tunnel: wireguard
    size: *payloads

  - workload: connection-rate
    tunnel: [tls, openvpn]
    clients: 10
  - workload: connection-rate
    tunnel: [tls, openvpn]
    algorithm: [ecdhe-rsa-2048, dhe-rsa-2048]
    clients: 10
    pacing: paced

  # The hardware is simulated, so these prove that it works, and are not timed.
  - workload: file
    tunnel: [tls, ssh, openvpn, ipsec]
    engine: suite
    path: provider
    algorithm: [aes-256-cbc-hmac-sha256, aes-256-gcm]
    size: 1 MiB
  - workload: connection-rate
    tunnel: [tls, openvpn]
    engine: suite
    algorithm: [ecdhe-rsa-2048, dhe-rsa-1024]
