import csv
from collections import Counter

import pytest

from kite_desktop.base.bundled import RESOURCES
from kite_desktop.catalog.companies import companies
from kite_desktop.catalog.securities import security_key, without_series


@pytest.fixture(scope="module")
def nse_symbols(real_rows):
    return [row["tradingsymbol"] for row in real_rows if row["segment"] == "NSE"]


@pytest.mark.parametrize(
    "symbols",
    [
        "JIOFIN JIOFIN-BE JIOFIN-BZ JIOFIN-T jiofin-be",
        "AISL AISL-SM AISL-ST AISL-SZ",
        "MINDSPACE MINDSPACE-RR",
        "NXT-INFRA NXT-INFRA-IV",
        "SGBSEP28VI SGBSEP28VI-GB",
        "BAJAJ-AUTO BAJAJ-AUTO-BE",
        "AIRTELPP AIRTELPP-E1 AIRTELPP-X1",
        "SOLARAPP1 SOLARAPP1-E1",
        "PLPHAR-RE PLPHAR-RE-BE PLPHAR-RE-R",
        "ETERNAL ZOMATO ZOMATO-BE",
        "GVT&D GET&D-BE",
        "UNITDSPR MCDOWELL-N",
        "LTM LTIM LTI",
    ],
)
def test_one_security_has_one_key(symbols):
    assert set(map(security_key, symbols.split())) == {symbols.split()[0]}


@pytest.mark.parametrize(
    "symbols",
    [
        "NHAI NHAI-N1 NHAI-N2 NHAI-NE NHAI-Y1",
        "PLPHAR PLPHAR-RE PLPHAR-R",
        "BHARTIARTL AIRTELPP-E1 BHARTIARTL-E1",
        "CHOLAFIN CHOLAFIN-D1 CHOLAFIN-P1 CHOLAFIN-W1",
        "HDFC HDFCBANK",
        "TATAMOTORS TATAMTRDVR TMCV",
    ],
)
def test_an_issuers_other_securities_have_other_keys(symbols):
    assert len(set(map(security_key, symbols.split()))) == len(symbols.split())


@pytest.mark.parametrize(
    "symbol", ["BAJAJ-AUTO", "NAM-INDIA", "HCL-INSYS", "UMIYA-MRO", "MCDOWELL-N", "KLBRENG-B"]
)
def test_a_hyphen_in_a_name_is_no_series(symbol):
    assert without_series(symbol) == symbol


def test_no_two_real_listings_share_a_key(nse_symbols):
    keys = Counter(map(security_key, nse_symbols))
    assert [key for key, listings in keys.items() if listings > 1] == []


def test_every_real_suffix_that_stays_tells_securities_apart(nse_symbols):
    kept = {without_series(symbol).partition("-")[2] for symbol in nse_symbols}
    bond_series = {each for each in kept if len(each) == 2 and each[0] in "ABNYZ"}
    assert not bond_series & {"BE", "BZ"}
    assert kept - bond_series == {"", "AUTO", "INDIA", "INSYS", "MRO", "INFRA"} | {
        "D1",
        "M1",
        "P1",
        "W1",
    }


def test_every_company_is_really_listed(nse_symbols):
    assert {each.symbol for each in companies().values()} <= set(map(security_key, nse_symbols))


def test_no_symbol_belongs_to_two_companies():
    with (RESOURCES / "companies.csv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    symbols = [each for row in rows for each in (row["symbol"], *row["former_symbols"].split("|"))]
    assert sorted(filter(None, symbols)) == sorted(companies())
    assert len(rows) >= 200
