"""The yardstick for pages: one control, one table and one Altair chart."""

import altair as alt
import numpy as np
import pandas as pd
import streamlit as st

seed = st.segmented_control("Data", ["One", "Two", "Three"], default="One")
random = np.random.default_rng(list(map(ord, seed)))
frame = pd.DataFrame(random.random((100, 10)), columns=list("abcdefghij"))
st.dataframe(frame)
st.altair_chart(alt.Chart(frame).mark_point().encode(x="a", y="b"))
