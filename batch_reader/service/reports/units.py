"""What can stand beside a number: currencies, scales and measures. Nothing is converted."""

SCALES = {
    **dict.fromkeys(("k", "thousand", "千"), 10**3),
    **dict.fromkeys(("万", "萬"), 10**4),
    **dict.fromkeys(("lakh", "十万"), 10**5),
    **dict.fromkeys(("m", "mm", "mn", "mio", "million", "百万"), 10**6),
    **dict.fromkeys(("crore", "千万"), 10**7),
    **dict.fromkeys(("亿", "億"), 10**8),
    **dict.fromkeys(("b", "bn", "billion", "十亿"), 10**9),
    "百亿": 10**10,
    "千亿": 10**11,
    **dict.fromkeys(("t", "tn", "trillion", "万亿"), 10**12),
}

# From each spelling to the one under which a note counts it.
CURRENCIES = {
    **dict.fromkeys(("$", "US$", "USD", "dollar", "dollars", "美元"), "$"),
    **dict.fromkeys(("€", "EUR", "euro", "euros", "欧元"), "€"),
    **dict.fromkeys(("£", "GBP", "英镑"), "£"),
    **dict.fromkeys(("¥", "￥", "CNY", "RMB", "yuan", "元"), "¥"),
    **dict.fromkeys(("JPY", "yen", "円", "日元"), "JPY"),
    **dict.fromkeys(("₹", "INR"), "₹"),
    **dict.fromkeys(("₩", "KRW"), "₩"),
    **dict.fromkeys(("A$", "AU$", "AUD"), "AUD"),
    **dict.fromkeys(("C$", "CA$", "CAD"), "CAD"),
    **dict.fromkeys(("HK$", "HKD", "港元"), "HKD"),
    **dict.fromkeys(("R$", "BRL"), "BRL"),
    **dict.fromkeys(("S$", "SGD"), "SGD"),
    "CHF": "CHF",
}

MEASURES = {
    **dict.fromkeys(("%", "percent"), "%"),
    **dict.fromkeys(("bp", "bps", "basis point", "basis points", "个基点"), "bp"),
    **{each: each for each in ("mg", "g", "kg", "t", "mm", "cm", "m", "km", "ft", "ms", "x")},
    **{each: each for each in ("KB", "MB", "GB", "TB", "kW", "MW", "GW", "kWh", "°C", "°F")},
    **dict.fromkeys(("lb", "lbs"), "lb"),
    **dict.fromkeys(("mi", "mile", "miles"), "miles"),
    **dict.fromkeys(("s", "sec", "second", "seconds", "秒"), "seconds"),
    **dict.fromkeys(("min", "minute", "minutes", "分钟"), "minutes"),
    **dict.fromkeys(("h", "hour", "hours", "小时"), "hours"),
    **dict.fromkeys(("day", "days", "天"), "days"),
    **dict.fromkeys(("week", "weeks", "周"), "weeks"),
    **dict.fromkeys(("month", "months", "个月"), "months"),
    **dict.fromkeys(("year", "years", "年"), "years"),
}
