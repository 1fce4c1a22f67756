"""Writes generated payments into the current directory: two months to train on, their shops, and a request."""

import json
import random
from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any
from zoneinfo import ZoneInfo

CHICAGO = ZoneInfo("America/Chicago")
rng = random.Random(1)
RISKS = {f"{shop:03d}": round(rng.random(), 2) for shop in range(40)}
SPELLINGS: list[Callable[[str], str]] = [str, str.upper, " {} ".format]


def payment(month: int, domains: list[str], shops: int) -> dict[str, Any]:
    at = datetime(2024, month, 1, tzinfo=UTC) + timedelta(minutes=rng.randrange(30 * 24 * 60))
    local = at.astimezone(CHICAGO)
    shop = f"{rng.randrange(shops):03d}"
    [domain] = rng.choices(domains, range(len(domains), 0, -1))
    cart = []
    for _ in range(rng.randrange(5)):
        item = {"price": round(rng.lognormvariate(3, 1), 2), "kind": rng.choice(["food", "book", "gift card"])}
        cart.append({key: value for key, value in item.items() if rng.random() < 0.9})
    gift_cards = sum(item.get("kind") == "gift card" for item in cart)
    odds = (local.hour < 5) + RISKS.get(shop, 1) + gift_cards + (domain == "burner.example")
    return {
        # Some tills send the clock on the wall, with no offset.
        "at": local.strftime("%Y-%m-%dT%H:%M:%S") if rng.random() < 0.3 else at.isoformat(),
        "amount": round(rng.lognormvariate(4, 1), 2),
        "merchant": {"id": shop},
        "user": {
            "email": rng.choice(SPELLINGS)(f"user{rng.randrange(999)}@{domain}"),
            **({"address": {"country": rng.choice(["US", "MX", "CA"])}} if rng.random() < 0.8 else {}),
        },
        "cart": cart,
        "fraud": int(rng.random() * 4 < odds - 0.5),
    }


def main() -> None:
    domains = ["mail.example", "post.example", "burner.example"]
    # The clocks change in March and in November, and the commonest domain differs between them.
    for name, month, order in [("march", 3, domains), ("november", 11, domains[::-1])]:
        lines = [json.dumps(payment(month, order, len(RISKS))) + "\n" for _ in range(3000)]
        Path(f"{name}.jsonl").write_text("".join(lines))
    Path("shops.csv").write_text("shop,risk\n" + "".join(f"{shop},{risk}\n" for shop, risk in RISKS.items()))

    # The request also has shops and a domain that training never saw.
    instances = [payment(rng.choice([3, 11]), [*domains, "new.example"], len(RISKS) + 4) for _ in range(300)]
    for instance in instances:
        del instance["fraud"]
    Path("request.json").write_text(json.dumps({"instances": instances}))


main()
