"""Whether a plant will live in a yard, and how good a choice it is."""

from dataclasses import dataclass

from coatcheck.workloads.yard.models import Size
from coatcheck.workloads.yard.plants import Light, Plant
from coatcheck.workloads.yard.states import ARID
from coatcheck.workloads.yard.zones import rank

_ROOM_FEET: dict[Size, tuple[float, float]] = {"small": (20, 15), "medium": (50, 35), "large": (400, 200)}
"""The greatest height and spread of a plant, for each size of yard."""
_DESERT = {*ARID, "TX"}


@dataclass(frozen=True)
class Site:
    zone: str
    state: str | None
    light: Light
    soil: str
    size: Size
    avoid_toxic: bool
    arid: bool = False

    def suits(self, plant: Plant) -> bool:
        tallest, widest = _ROOM_FEET[self.size]
        return (
            self.has_climate_for(plant)
            and self.light in plant.light
            and not self._among(plant.invasive_in)
            and self.soil in (*plant.soil, "unknown")
            and plant.height_feet <= tallest
            and plant.spread_feet <= widest
            and not (self.arid and plant.water_needs == "high")
            and (plant.toxicity == "non_toxic" or not self.avoid_toxic)
        )

    def has_climate_for(self, plant: Plant) -> bool:
        return rank(plant.zone_min) <= rank(self.zone) <= rank(plant.zone_max)

    def is_native(self, plant: Plant) -> bool:
        return self._among(plant.native_in)

    def score(self, plant: Plant) -> float:
        # Natives score less when the state is unknown, because they may be native to the opposite coast.
        native = self.is_native(plant) * (3 if self.state else 1)
        water_penalty = 1.5 * (self.arid and plant.water_needs != "low")
        from_dry_land = bool(plant.native_in) and set(plant.native_in) <= _DESERT
        too_humid = 4 * (from_dry_land and not self.arid and self.state not in plant.native_in)
        at_its_limit = plant.plant_type != "annual" and self.zone in (plant.zone_min, plant.zone_max)
        return plant.popularity + native - water_penalty - too_humid - at_its_limit - 0.5 * bool(plant.invasive_in)

    def _among(self, states: list[str]) -> bool:
        """Whether the yard's state is in the list. An unknown state matches any list that is not empty."""
        return self.state in states if self.state else bool(states)
