import numpy as np
import onnx
import pytest

from beltline.models.learners.onnx_graphs import OPSET, Graph, pack_graph


def model(body="y = Mul(x, w)"):
    return onnx.parser.parse_model(f"""
        <ir_version: 10, opset_import: ["": {OPSET}, "com.microsoft": 1]>
        graph (float[N, 2] x) => (float[N, 2] y) <float[2] w = {{2, 3}}> {{ {body} }}
    """)


def test_a_graph_runs_on_a_batch_of_any_size():
    assert Graph(pack_graph(model()))(np.ones((3, 2))).tolist() == [[2, 3]] * 3


def test_a_graph_leaves_its_callers_arithmetic_as_it_was():
    Graph(pack_graph(model()))(np.ones((1, 2)))
    assert np.nextafter(0, 1) > 0


def test_a_graph_that_reads_another_file_is_refused(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    outside = model()
    outside.graph.initializer[0].CopyFrom(onnx.numpy_helper.from_array(np.ones(2, "f"), "w"))
    onnx.save(outside, "graph", save_as_external_data=True, size_threshold=0)
    with pytest.raises(ValueError, match="reads another file"):
        Graph(pack_graph(outside))


def test_an_operator_outside_the_standard_is_refused():
    with pytest.raises(ValueError, match=r"operator from com\.microsoft"):
        Graph(pack_graph(model("y = com.microsoft.Gelu(x)")))


def test_a_graph_that_was_cut_short_is_refused():
    with pytest.raises(ValueError, match="cannot be run"):
        Graph(pack_graph(model())[:-9])
