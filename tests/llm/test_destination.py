"""The address rules, as pure functions. Nothing here connects anywhere."""

from ipaddress import IPv6Address, ip_address

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ptolemy.errors import Refused
from ptolemy.providers.destination import Destination, is_allowed

ORDINARY = "127.0.0.1 ::1 10.1.2.3 172.16.0.9 192.168.1.1 100.64.0.7 fd12::1 203.0.113.5 2001:db8::1"
NEVER = "169.254.1.1 fe80::1 0.0.0.0 0.1.2.3 :: 224.0.0.1 ff02::1 240.0.0.1 255.255.255.255 fd00:ec2::1 ::169.254.1.1"


@pytest.mark.parametrize("address", [*ORDINARY.split(), *NEVER.split()])
def test_private_addresses_are_allowed_and_a_nodes_own_are_not(address):
    assert is_allowed(ip_address(address)) is (address in ORDINARY.split())


@given(st.ip_addresses(v=4) | st.ip_addresses(network="169.254.0.0/16"))
def test_wrapping_an_address_in_ipv6_changes_nothing(address):
    for wrapped in (f"::ffff:{address}", f"64:ff9b::{address}", 0x2002 << 112 | int(address) << 80):
        assert is_allowed(IPv6Address(wrapped)) is is_allowed(address)


@pytest.mark.parametrize(
    "url",
    [
        "llm:8080/secret",
        "ftp://llm/secret",
        "http:///secret",
        "http://me:secret@llm",
        "http://llm?key=secret",
        "http://llm#secret",
        "http://llm:99999/secret",
        "http://llm:secret",
        "http://l lm/secret",
        "http://169.254.1.1/secret",
        "http://[::ffff:169.254.1.1]/secret",
    ],
)
def test_a_bad_url_is_refused_by_its_setting_and_never_quoted(url):
    with pytest.raises(Refused, match=r"^llm\.url ") as refusal:
        Destination.parse(url, "llm.url")
    assert "secret" not in refusal.value.message


def test_a_url_pasted_with_a_slash_and_a_newline_is_the_same():
    destination = Destination.parse("https://LLM.example/openai/v1/\n", "llm.url")
    assert (destination.host, destination.path) == ("llm.example", "/openai/v1")
