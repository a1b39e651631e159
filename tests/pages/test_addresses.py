"""An address opens the view that it names."""

import shutil

import pytest

from tests.pages.looking import charts, helps, words
from tests.released.offers import FORMAT_1, publish_the_hosts_runs

PROBE = "set=Probe+suite&models=made-up&models=majority"
ADDRESSES = {
    "/": ["Turing ULR v6", "91.3"],
    "/?benchmark=SuperGLUE": ["Vega v2", "SuperGLUE"],
    "/?board=Official+test&tasks=CoLA&search=ernie&rows=ERNIE": ["ERNIE", "75.5"],
    "/?board=Dev&preset=Official&tasks=RTE&tasks=MRPC&weight-rte=2&metric-mrpc=F1&own=true": [
        "F1 for MRPC",
        "weight 2",
    ],
    "/?board=Dev&where=family%3D2018+baseline&rank-by=Mean+rank": ["ean rank"],
    "/?board=Dev&sort=RTE&page=1&view=Export&format=CSV&groups=Seeds+as+median": [
        "Rank,Model",
        "median",
    ],
    "/?board=Dev&rows=tfidf&view=Export&only=Ticked&format=Markdown": [
        "| tfidf |",
        "The 1 ticked",
    ],
    "/?view=Size": ["Pareto"],
    "/tasks?task=MRPC&board=Dev&metric=F1&model=tfidf": ["MRPC", "(F1)"],
    "/compare?a=majority&b=tfidf&preset=Small+tasks": [
        "tfidf",
        "majority",
        "CoLA (Matthews correlation), MRPC (mean of F1 and accuracy), RTE",
    ],
    "/compare?board=Official+test&a=ERNIE&b=Vega+v1": ["ERNIE", "Vega v1", "on test"],
    "/compare?a=majority&b=made-up&view=Categories&set=Probe+suite": ["categories"],
    "/compare?a=majority&b=made-up&view=Examples&task=Probe+suite&outcome=Only+A+right": [
        "✓ majority"
    ],
    f"/diagnostics?{PROBE}&show=Gap&gap-to=majority&detail=Main+categories": ["To majority"],
    f"/diagnostics?{PROBE}&view=Phenomenon&category=Datives&model=made-up&beside=majority"
    "&outcome=Right": ["Datives", "✓ made-up/0", "majority"],
    f"/diagnostics?{PROBE}&view=Pairs": ["both orders"],
    "/model?model=made-up&view=About": ["Generated answers."],
    "/model?model=made-up&view=Slices&task=Probe+suite&keyword=not&shortest=5&longest=30": ["✗"],
    "/examples?benchmark=Mini-FR&task=Pièges&models=mots-dev&outcome=Wrong&domain=Négation"
    "&confusion=positif+→+négatif&text=mauvais&word=pas&with=no+number": ["pas mauvais du tout"],
    "/examples?task=Probe+suite&models=majority&outcome=All&category=Datives&page=1": ["Datives"],
    "/submit?view=Add+a+run&template=RTE+test": ["token"],
    "/data?benchmark=Mini-FR": ["Ready to score"],
}


@pytest.mark.parametrize("address", ADDRESSES)
def test_an_address_opens_its_view(visit, home, address):
    shutil.copytree(FORMAT_1, home)
    publish_the_hosts_runs()
    at = visit(address)
    shown = words(at) + helps(at) + "".join(chart.proto.spec for chart in charts(at))
    assert not at.error
    assert [text for text in ADDRESSES[address] if text not in shown.replace("\\", "")] == []
