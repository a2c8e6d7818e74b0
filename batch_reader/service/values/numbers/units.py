"""What can stand beside a number: scale words, currencies and measures."""

from fractions import Fraction


def _scale(spellings: str, exponent: int) -> dict[str, int]:
    return dict.fromkeys(spellings.split(), 10**exponent)


def _unit(spellings: str) -> dict[str, str]:
    """The first spelling is the one that is shown."""
    words = [word.replace("_", " ") for word in spellings.split()]
    return dict.fromkeys(words, words[0])


# In lower case. Single letters, whose meaning depends on their case, are in `SCALE_LETTERS`.
SCALE_WORDS = {
    **_scale("hundred", 2),
    **_scale("thousand thousands tausend tsd mille mila duizend тыс тысяч тысячи tys ribu", 3),
    **_scale("nghìn ngàn ألف हज़ार हजार", 3),
    **_scale("lakh lakhs lac lacs लाख", 5),
    **_scale("million millions mn mln mio millionen millón millones milhão milhões milione", 6),
    **_scale("milioni miljoen miljoner milionów milyon juta triệu млн миллион миллиона", 6),
    **_scale("миллионов مليون", 6),
    **_scale("crore crores cr करोड़", 7),
    **_scale("billion billions bn bln mrd mld milliarde milliarden milliard milliards", 9),
    **_scale("bilhão bilhões miliardo miliardi miljard miljarder milyar miliar tỷ млрд", 9),
    **_scale("миллиард миллиарда миллиардов مليار", 9),
    "mil millones": 10**9,
    **_scale("trillion trillions tn trn billionen billón billones trilhão trilhões", 12),
    **_scale("triliun trilyon трлн", 12),
    "lakh crore": 10**12,
}
SCALE_LETTERS = {"k": 10**3, "m": 10**6, "mm": 10**6, "b": 10**9, "t": 10**12}
# These multiply, as in 千万.
SCALE_SIGNS = {
    **_scale("十 십", 1),
    **_scale("百 백", 2),
    **_scale("千 천", 3),
    **_scale("万 萬 만", 4),
    **_scale("亿 億 억", 8),
    **_scale("兆 조", 12),
}

# A new sign also goes into `CURRENCY_SIGNS`, in `text/words.py`.
CURRENCIES = {
    **_unit("$ US$ USD dollar dollars US_dollars 美元 美金 ドル 달러"),
    **_unit("€ EUR euro euros 欧元 ユーロ"),
    **_unit("£ GBP 英镑"),
    **_unit("¥ ￥ CNY RMB yuan 元 人民币 元人民币"),
    **_unit("JPY JP¥ yen 円 日元"),
    **_unit("₹ INR Rs Rs. rupees"),
    **_unit("₩ KRW won 원 韩元"),
    **_unit("₽ RUB руб рублей"),
    **_unit("AUD A$ AU$ 澳元"),
    **_unit("CAD C$ CA$ 加元"),
    **_unit("HKD HK$ 港元 港币"),
    **_unit("BRL R$"),
    **_unit("SGD S$"),
    **_unit("TWD NT$ 新台币"),
    **_unit("TRY ₺"),
    **_unit("THB ฿ บาท"),
    **_unit("VND ₫"),
    **_unit("ILS ₪"),
    **_unit("PHP ₱"),
    **_unit("UAH ₴ грн"),
    **_unit("PLN zł"),
    **{
        code: code
        for code in "AED ARS CHF CLP COP CZK DKK EGP HUF IDR KES MXN MYR NGN NOK NZD PKR RON "  # noqa: SIM905
        "SAR SEK ZAR".split()
    },
}

MEASURES = {
    **_unit("% percent per_cent"),
    "‰": "‰",
    **_unit("bp bps basis_point basis_points 个基点"),
    **{unit: unit for unit in ("mg", "g", "kg", "t", "mm", "cm", "m", "km", "ft", "ms")},
    **{unit: unit for unit in ("KB", "MB", "GB", "TB", "kW", "MW", "GW", "kWh", "°C", "°F")},
    **_unit("x 倍"),
    "成": "成",  # Tenths.
    **_unit("lb lbs"),
    **_unit("miles mi mile"),
    **_unit("seconds s sec secs second 秒 초 Sekunden secondes segundos секунд"),
    **_unit("minutes min Min mins minute 分钟 分鐘 分間 분 Minuten minuten minutos минут"),
    **_unit("hours h hr hrs hour 小时 小時 時間 시간 Stunde Stunden uur heure heures hora horas"),
    **dict.fromkeys(("час", "часа", "часов"), "hours"),
    **_unit("days day 天 日間 Tag Tage dagen jour jours día días dia dias день дня дней"),
    **_unit("weeks week 周 週間 Woche Wochen weken semaine semaines semana semanas"),
    **_unit("months month 个月 ヶ月 か月 개월 Monat Monate maanden mois meses"),
    **_unit("years year yrs 年"),
}

# Among durations these are minutes. Elsewhere they are metres and points.
MAY_BE_MINUTES = ("m", "分")

_DAY = Fraction(86_400)
_YEAR = _DAY * Fraction("365.25")
_FAMILIES = {
    "score": {f"/{top}": Fraction(1, top) for top in (5, 10, 100)},
    "share": {"%": Fraction(1), "‰": Fraction(1, 10), "bp": Fraction(1, 100), "成": Fraction(10)},
    "time": {
        "ms": Fraction(1, 1_000),
        "seconds": Fraction(1),
        "minutes": Fraction(60),
        "hours": Fraction(3_600),
        "days": _DAY,
        "weeks": 7 * _DAY,
        "months": _YEAR / 12,
        "years": _YEAR,
    },
}
_FAMILY_OF = {unit: family for family, sizes in _FAMILIES.items() for unit in sizes}


def family_of(unit: str) -> str:
    """The same for units that convert exactly."""
    return _FAMILY_OF.get(unit, unit)


def top_of(unit: str) -> int | None:
    """A score's unit is its scale, such as `/10`."""
    return int(unit[1:]) if unit.startswith("/") and unit[1:].isdecimal() else None


def named(text: str) -> str:
    return CURRENCIES.get(text) or CURRENCIES.get(text.upper()) or MEASURES.get(text) or text


def converted(number: float, unit: str, to: str) -> float:
    """Within one family."""
    if unit == to:
        return number
    sizes = _FAMILIES[_FAMILY_OF[unit]]
    exact = Fraction(repr(number)) * sizes[unit] / sizes[to]
    return int(exact) if exact.denominator == 1 else float(f"{float(exact):.12g}")
