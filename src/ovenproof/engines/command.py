"""Any server that has the OpenAI API. The recipe says how it is started."""

import re

from ovenproof.engines.base.flags import without_false, words
from ovenproof.engines.base.server import Order, Server
from ovenproof.recipe.schema import Engine
from ovenproof.system.errors import OvenproofError

PLACEHOLDER = re.compile(r"\{(model|name|host|port)\}")


class GivenCommand(Server):
    needs_config_json = False
    needs_torch = False

    def __init__(self, engine: Engine) -> None:
        super().__init__(engine)
        self.title = engine.command[0]
        self.entrypoint = engine.command[:1]
        self.health_route = engine.health or "/v1/models"
        self.key_variable = engine.key_variable

    def command(self, order: Order, host: str, port: str) -> list[str]:
        if order.revision:
            raise OvenproofError(
                f"{self.title} would download {order.model} itself, and cannot be told the revision.",
                "`fetch` the model, and give its folder as --model.",
            )
        for weights in (*order.adapters.values(), *filter(None, [order.draft])):
            if not weights.startswith("/"):
                raise OvenproofError(
                    f"{self.title} cannot be told to download the adapter or draft {weights}.",
                    "`fetch` it first, and where the server runs elsewhere, give its path in the recipe.",
                )
        values = {"model": order.model, "name": order.name, "host": host, "port": port}
        filled = [PLACEHOLDER.sub(lambda found: values[found[1]], word) for word in self.engine.command]
        return [*filled, *words(without_false(order.flags)), *order.more_words]

    def client_name(self, order: Order) -> str | None:
        return order.name if any("{name}" in word for word in self.engine.command) else None


SERVER = GivenCommand
