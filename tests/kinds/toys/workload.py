"""How often an engine can take a new key. It has no size, and a metric of its own."""

from offloadbench.kinds.algorithms import ALGORITHMS
from offloadbench.kinds.workloads.job import Job, task_options
from offloadbench.kinds.workloads.workload import Workload


class KeysJob(Job):
    def options(self, folder):
        return task_options(self.cell)

    def expected(self, sample):
        return {"bytes": sample["requests"] * ALGORITHMS[self.cell.algorithm].key_bytes}


class Keys(Workload):
    name, job, axes, main_metric = "new-keys", KeysJob, ("op",), "key_rate"
    title, phrase, introduction = "New keys", "new keys for {}", "Each request sets a key."
    units, columns = {"key_rate": "1/s"}, {"key_rate": "Per second"}
    labels = {"key_rate": "Keys a second"}

    def own_refusal(self, cell):
        return None if ALGORITHMS[cell.algorithm].key_bytes else "It has no key. Use a cipher."

    def own_metrics(self, cell, sample):
        return {"key_rate": sample["requests"] / sample["seconds"]}


MEMBERS = [Keys()]
