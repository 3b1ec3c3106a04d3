"""The sender gets a fake resolver and connector, so these tests reach only our own receiver."""

import socket
import ssl
import threading
from unittest import mock

import pytest
import trustme

from coatcheck.errors import ValidationError
from coatcheck.notifications.webhooks import WebhookSettings
from coatcheck.notifications.webhooks.addresses import check_url
from coatcheck.notifications.webhooks.sender import NoAnswer, NotAllowed, Sender
from receiver import Receiver

PUBLIC = "93.184.216.34"
NOT_PUBLIC = [
    *("10.0.0.1", "172.16.0.1", "192.168.1.1", "169.254.169.254", "100.64.0.1", "0.0.0.0", "224.0.0.1"),
    *("fd00:ec2::254", "fe80::1", "::", "::ffff:10.0.0.1", "64:ff9b::a00:1", "2002:a00:1::", "ff02::1"),
]
LOOPBACK = ["127.0.0.1", "127.8.8.8", "::1"]
LOCAL = WebhookSettings(allow_loopback=True, timeout_seconds=1)


def refuses(url, addresses, settings):
    connect = mock.Mock(side_effect=AssertionError("it must not connect"))
    with pytest.raises(NotAllowed):
        Sender(settings, lambda host: addresses, connect).post(url, {}, b"")
    return not connect.called


@pytest.mark.parametrize("address", NOT_PUBLIC + LOOPBACK)
def test_name_with_an_address_that_is_not_public_is_never_connected_to(address):
    assert refuses("https://hooks.example/", [PUBLIC, address], WebhookSettings())


@pytest.mark.parametrize("address", NOT_PUBLIC)
def test_allowing_loopback_allows_nothing_else(address):
    assert refuses("https://hooks.example/", [address], LOCAL)


def test_plain_http_goes_only_to_loopback():
    assert refuses("http://hooks.example/", [PUBLIC], LOCAL)


@pytest.fixture
def secure():
    """A receiver for hooks.example, and a sender whose every connection leads to it."""
    authority, theirs, ours = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER), ssl.create_default_context()
    authority.issue_cert("hooks.example").configure_cert(theirs)
    authority.configure_trust(ours)
    with Receiver(tls=theirs) as receiver:
        resolve = mock.Mock(side_effect=[[PUBLIC], ["10.0.0.1"]])  # A second lookup would return a private address.
        connect = mock.Mock(side_effect=lambda *_: socket.create_connection(("127.0.0.1", receiver.port)))
        yield receiver, Sender(WebhookSettings(timeout_seconds=1), resolve, connect, ours)


def test_post_goes_to_the_very_address_that_was_checked_under_the_hosts_name(secure):
    receiver, sender = secure
    assert sender.post("https://hooks.example/a?b=c#d", {}, b"{}") == 204
    [(headers, body)] = receiver.posts
    assert (headers["Host"], headers["path"], body) == ("hooks.example", "/a?b=c", b"{}")
    assert (sender.resolve.call_count, sender.connect.call_args.args[0]) == (1, (PUBLIC, 443))


def test_certificate_of_another_host_gets_nothing(secure):
    receiver, sender = secure
    with pytest.raises(NoAnswer, match="certificate"):
        sender.post("https://other.example/", {}, b"{}")
    assert receiver.posts == []


@pytest.mark.parametrize("answer", ["hang", "drip"])
def test_receiver_that_never_finishes_is_cut_off(secure, answer):
    receiver, sender = secure
    receiver.answers.append(answer)
    with pytest.raises(NoAnswer, match="No answer within 1 s"):
        sender.post("https://hooks.example/", {}, b"{}")


def test_lookup_that_never_finishes_is_cut_off():
    released = threading.Event()
    with pytest.raises(NoAnswer, match="No answer within 1 s"):
        Sender(LOCAL, lambda host: released.wait()).post("https://hooks.example/", {}, b"")
    released.set()


def answered(url, reply):
    ours, theirs = socket.socketpair()
    with theirs:
        theirs.sendall(reply)
        return Sender(LOCAL, lambda host: ["::1"], lambda *_: ours).post(url, {}, b"{}")


@pytest.mark.parametrize("interim", [b"100 Continue", b"102 Processing", b"103 Early Hints\r\nLink: </a>"])
def test_interim_1xx_reply_is_skipped(interim):
    assert answered("http://localhost/", b"HTTP/1.1 %b\r\n\r\nHTTP/1.1 200 OK\r\n\r\n" % interim) == 200


def test_last_group_of_an_ipv6_address_is_not_a_port():
    assert answered("http://[2001:db8::abcd]/", b"HTTP/1.1 204\r\n\r\n") == 204


def test_reply_that_is_not_http_is_a_failure():
    with pytest.raises(NoAnswer, match="broke"):
        answered("http://localhost/", b"200 OK\r\n")


@pytest.mark.parametrize(
    "url",
    [
        *("", "hooks.example", "http://hooks.example", "ftp://hooks.example", "https://", "https://a:b@hooks.example"),
        *("https://hooks.example:99999", "https://hooks.example/a b", "https://hooks.example/\r\nX: y", "https://[::1"),
        *("https://bücher.example", "https://a..b/", "https://localhost/", "https://10.0.0.1/", "https://[fd00::1]/"),
    ],
)
def test_url_that_can_never_work_is_refused_at_the_submit(url):
    with pytest.raises(ValidationError, match="Webhook-Url"):
        check_url(url, allow_loopback=False)
