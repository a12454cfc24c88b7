import pytest

from kite_desktop.base.redaction import keep_secret, mask_known, redact


def test_a_known_secret_is_masked_anywhere_but_a_short_one_spares_prices():
    keep_secret("k7Qw2Zx9Lm4P", "1500", None)
    assert mask_known("at 1500: xk7Qw2Zx9Lm4Px") == "at 1500: x[redacted]x"


@pytest.mark.parametrize(
    "line",
    [
        "DELETE /session/token?api_key=k&access_token=never0seen0before",
        '{"enctoken": "never0seen0before+/=="}',
        "Authorization: token key:never0seen0before",
        "API_SECRET = 'never0seen0before'",
    ],
)
def test_whatever_is_labelled_as_a_credential_is_masked(line):
    assert "never0seen" not in redact(line)


def test_kites_own_words_about_tokens_are_kept():
    line = "Incorrect `api_key` or `access_token`. instrument_token: 1234567890"
    assert redact(line) == line


def test_a_password_of_digits_spoils_no_figure_and_still_stays_out_of_errors():
    keep_secret("73920146")
    assert mask_known('{"volume":173920146}') == '{"volume":173920146}'
    assert redact("the proxy refused 73920146") == "the proxy refused [redacted]"
