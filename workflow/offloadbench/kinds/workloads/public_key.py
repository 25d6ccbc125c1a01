"""The public-key tables of `openssl speed`. Only `import` makes such cells."""

from offloadbench.kinds.evidence import Metrics, Sample
from offloadbench.kinds.workloads.workload import Workload
from offloadbench.spec.cell import Cell


class PublicKey(Workload):
    name, axes, main_metric = "public-key", None, "operation_rate"
    units = {main_metric: "1/s"}
    title, phrase = "Public keys", "operations of {}"
    introduction = "One operation follows another, outside any handshake."
    columns = {main_metric: "Per second"}
    labels = {main_metric: "Operations a second"}

    def own_refusal(self, cell: Cell) -> str | None:
        return "Only `offloadbench import` has this workload. Use connection-rate."

    def own_metrics(self, cell: Cell, sample: Sample) -> Metrics:
        return {}


MEMBERS = [PublicKey()]
