"""What tells two causes apart, and so is never folded away or taken for a name."""

import re
from http import HTTPStatus

_REASONS = "|".join(re.escape(status.phrase) for status in HTTPStatus if status >= 400)
_UNITS = r"ms|s|sec|seconds?|minutes?|tokens?|bytes?|chars?|characters?|items?|rows?|results?|%"

# Beside the standard ones, nginx has 499, and Cloudflare and Anthropic have those from 520.
_STATUSES = "|".join(
    map(str, [*(it.value for it in HTTPStatus if it >= 400), 499, *range(520, 531)])
)
_EXCEPTION_NAME = r"""
    (?! KeyError | IndexError )  # What follows these is a key, whatever it looks like.
    (?: [A-Za-z0-9]++ (?: (?<=Error) | (?<=Exception) )
      | [A-Z]++ [a-z]++ (?: [A-Z]++ [a-z]++ )++ (?=[:(]) )  # ResourceExhausted
"""

# A verbose pattern for an HTTP status, an exit code or an errno, with the words that mark it.
CODE = rf"""
    (?: (?: (?i: exit(?:ed)? (?:\ with)? | systemexit | errno | winerror | signal
              | (?:status|exit|return|error|err|ret)?code | status )
          | 状态码|错误码|退出码|返回码 ) ["':=：\ ]{{1,4}} -?\d{{1,5}}
      | (?: (?i: http(?:/[\d.]+)? | error | returned | responded\ with | response | got | received
              | failed(?:\ with)? ) | 返回|错误|失败 ) ["':=：\ (\[（]{{0,4}} [45]\d\d
      | (?=[A-Z]) {_EXCEPTION_NAME} [:：\ (\[（]{{1,4}} (?:{_STATUSES})
      | (?<=[(\[（]) [45]\d\d (?=[)\]）])
      | \A [45]\d\d (?=[:\ ]|\Z)
      | [45]\d\d (?= [:,]?\ (?i: client\ error | server\ error | {_REASONS} ) )
    ) (?! [A-Za-z0-9] | [.,:-]\d | \ (?:{_UNITS}) (?![a-z]) )
"""

_FAULT_BY_ITS_CAPITALS = re.compile(
    r"""(?:Error|Exception|Timeout|Warning|Interrupt|Exit|Exceeded)\b
    | \b (?: E[A-Z]{4,}\b | SIG[A-Z]{3,} )  # ECONNRESET, SIGKILL
    | \A[45]\d\d\ [A-Z]  # 404 Not Found""",
    re.VERBOSE,
)
_FAULT_IN_LOWER_CASE = re.compile(
    r"""(?<![a-z]) (?: abort | block | broken | busy | cancel | clos(?:ed|ing) | conflict
        | corrupt | crash | denied | disabled | empty | error | exceed | exhaust | expire | fail
        | forbidden | full(?![a-z]) | interrupt | invalid | killed | limit(?!ed) | locked
        | lost | malformed | missing | no(?:t|ne)?(?![a-z]) | overload | quota | refus | reject
        | reset | revoked | suspend | throttl | time[d\ _-]*out | too(?![a-z])
        | un(?:auth|avail|known|reach|support|read|expect) )
    | 超时|拒绝|失败|错误|无效|过期|中断|重置|不足|超限|不存在|未找到|为空|损坏|取消|关闭""",
    re.VERBOSE,
)


def names_a_fault(text: str) -> bool:
    return bool(_FAULT_IN_LOWER_CASE.search(text.lower()) or _FAULT_BY_ITS_CAPITALS.search(text))
