"""A family whose tool always misses timing, so that nothing is ever loaded."""

from offloadbench.build.bitstream import Recipe
from offloadbench.build.vendor_reports import Reading
from offloadbench.build.vendor_tools import Vendor
from offloadbench.lab.families.family import Family

READING = Reading(figures={"logic": 4321, "slack_ns": -1.5}, tool="Toy Studio", met_timing=False)


class Toy(Family):
    name, title, parts = "toy", "Toy FPGA", ("toy",)

    def recipe(self, board):
        vendor = Vendor("Toy Studio", ("touch design.toy",), "design.toy", (), lambda _: READING)
        return Recipe(board, vendor, ())


MEMBERS = [Toy()]
