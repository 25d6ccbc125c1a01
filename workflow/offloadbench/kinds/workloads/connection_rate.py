"""The workload `connection-rate`: full TLS 1.2 handshakes over loopback."""

from collections.abc import Mapping
from dataclasses import replace

from offloadbench.documents.document import KeyProblem
from offloadbench.kinds.algorithms.modexp import exponentiation_cost
from offloadbench.kinds.algorithms.reference import sha256
from offloadbench.kinds.counted import CLIENT, SERVER, SOCKETS, Part, driver_code, handshake_case
from offloadbench.kinds.engines import engine_of
from offloadbench.kinds.engines.hardware import missing_op
from offloadbench.kinds.evidence import Metrics, Sample
from offloadbench.kinds.workloads.job import Input, Job
from offloadbench.kinds.workloads.units import HOST_TIME, SERVER_HOST_TIME
from offloadbench.kinds.workloads.workload import Axes, Workload
from offloadbench.names import unknown
from offloadbench.spec.cell import NOISA, OPENSSL, PROVIDER, Cell
from offloadbench.spec.handshakes import HANDSHAKES
from offloadbench.spec.target import CACHED, Target, TimeEstimates
from offloadbench.spec.variant import load_variant


class HandshakesJob(Job):
    is_single_threaded = False

    def __init__(self, cell: Cell, is_timed: bool) -> None:
        # Imported here, since every command reads the kinds and few make certificates.
        from offloadbench.kinds.workloads.certificates import identity

        super().__init__(cell, is_timed)
        self.handshake = HANDSHAKES[str(cell.algorithm)]
        pem = identity(self.handshake.rsa_bits).encode()
        self.inputs.append(Input("identity.pem", sha256([pem]), len(pem), pem))

    def options(self, folder: str) -> Mapping[str, object]:
        own = {"identity": f"{folder}/identity.pem", "clients": self.cell.clients}
        return self.handshake.agent_options | own

    def offloaded_bytes(self, sample: Sample) -> int:
        return int(sample["requests"]) * self.handshake.exponentiated_bytes

    def expected(self, sample: Sample) -> Mapping[str, object]:
        names = ("suite", "exchange_bits", "signature_bits")
        return {name: getattr(self.handshake, name) for name in names}


class ConnectionRate(Workload):
    name, job, main_metric, model = (
        "connection-rate",
        HandshakesJob,
        "connection_rate",
        "handshakes",
    )
    axes: tuple[str, ...] = ("clients",)
    default_algorithms, shares_entries = tuple(HANDSHAKES), False
    wall_clock_metrics = ("connection_rate", "connect_time", "server_cpu", "client_cpu")
    exact_metric, forecast = "exponentiation_time", "handshakes"
    cpu_metric = "server_cpu"
    title, phrase = "Connection rate", "{} handshakes"
    introduction = (
        "Full TLS 1.2 handshakes over loopback, none resumed. The clients share the machine with "
        "the server, so the server's CPU is given apart."
    )
    columns = {
        "connection_rate": "Per second",
        "connect_time": "To connect, µs",
        "server_cpu": "Server CPU %",
        "client_cpu": "Client CPU %",
        "cpu": "Machine CPU %",
    }
    labels = {
        "connection_rate": "Handshakes a second",
        "connect_time": "Time to connect (µs)",
        "server_cpu": "Server CPU (% of a core)",
    }

    def check_entry(self, axes: Axes) -> None:
        if others := [name for name in axes.get("algorithm", []) if name not in HANDSHAKES]:
            raise KeyProblem("algorithm", unknown("handshake", others[0], HANDSHAKES))

    def hardware_path(self, cell: Cell) -> str:
        return PROVIDER

    def own_refusal(self, cell: Cell) -> str | None:
        if engine_of(cell).is_openssl:
            return None
        if not cell.is_hardware:
            return f"TLS handshakes cannot go through {cell.engine}. Use {OPENSSL} or {NOISA}."
        if self.path(cell) != PROVIDER:
            return f"TLS handshakes reach hardware only through OpenSSL. Use the path {PROVIDER}."
        if not (bits := HANDSHAKES[str(cell.algorithm)].exponentiation_bits):
            return f"No variant has elliptic curves. Use {OPENSSL}, or a handshake with RSA."
        return missing_op(cell.engine, f"modexp-{bits}", "exponentiate")

    def own_metrics(self, cell: Cell, sample: Sample) -> Metrics:
        seconds, requests = sample["seconds"], sample["requests"]
        found: Metrics = {
            "connection_rate": requests / seconds,
            "connect_time": sample["percentiles"][50] * 1e6,
            "server_cpu": 100 * sample["server_cpu_seconds"] / seconds,
            "client_cpu": 100 * sample["client_cpu_seconds"] / seconds,
        }
        if (exponentiating := sample.get("exponentiation_seconds")) is not None:
            found["exponentiation_time"] = exponentiating / requests
        if cell.is_host_share:
            found[HOST_TIME] = (seconds - exponentiating) / requests
            found[SERVER_HOST_TIME] = (
                max(sample["server_cpu_seconds"] - exponentiating, 0) / requests
            )
        return found

    def needs_kernel(self, cell: Cell, sample: Sample) -> bool:
        return True

    def request_seconds(self, cell: Cell, guesses: TimeEstimates) -> float:
        handshake = HANDSHAKES[str(cell.algorithm)]
        # One more for the client's share of the work.
        each = (handshake.exponentiations + 1) * exponentiation_cost(handshake.exponentiation_bits)
        return (cell.clients or 1) * each / guesses.cipher / 1e6

    def core_cycles(self, cell: Cell) -> float:
        handshake = HANDSHAKES[str(cell.algorithm)]
        cycles = load_variant(cell.design).algorithms[f"modexp-{handshake.exponentiation_bits}"]
        return handshake.exponentiations * (cycles["exponentiate"] or 0)

    def simulations(self, cell: Cell) -> list[Cell]:
        return [replace(cell, machine=None, clients=1)]

    def parts(self, cell: Cell, target: Target) -> list[Part]:
        """From the ECDHE handshake with its key, by taking steps out and putting others in."""
        handshake = HANDSHAKES[str(cell.algorithm)]
        dh, rsa = handshake.dh_bits, handshake.rsa_bits
        software = OPENSSL if cell.is_hardware else cell.engine

        def step(end: str, name: str, bits: int, times: int = 1) -> Part:
            return Part(handshake_case(software, name, bits), times=times, role=end)

        def offloaded(name: str, bits: int, width: int) -> list[Part]:
            """Each step has two exponentiations. The DMA's memory makes no difference to them."""
            code = driver_code(PROVIDER, load_variant(cell.design), CACHED)
            one = Cell("latency", cell.engine, None, f"modexp-{width}", "exponentiate", width // 8)
            own = Part(handshake_case(code, name, bits), role=SERVER, simulated_times=2)
            # No design has a narrower algorithm, and a shorter number takes it less time.
            one = replace(one, algorithm="modexp-1024", size=128) if width < 1024 else one
            return [
                step(SERVER, name, bits, -1),
                replace(own, simulated=one.on_hardware_of(replace(cell, port=None))),
            ]

        parts = []
        for end in (CLIENT, SERVER):
            parts += [step(end, end, rsa), Part(SOCKETS, times=0.5, role=end)]
            parts += [step(end, "exchange", 0, -1), step(end, "exchange", dh)] if dh else []
        if cell.is_hardware:
            parts += offloaded("signature", rsa, rsa // 2)
            parts += offloaded("exchange", dh, dh) if dh else []
        return parts

    def host_cell(self, cell: Cell, is_modelled: bool) -> Cell | None:
        """The same handshakes one at a time, with the server's exponentiations timed apart."""
        return replace(cell.in_software(OPENSSL), path=PROVIDER, clients=1) if is_modelled else None


MEMBERS = [ConnectionRate()]
