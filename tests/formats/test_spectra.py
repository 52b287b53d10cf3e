import gzip
import struct

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from beltline.errors import InputError
from beltline.formats.sheets import numbers
from beltline.formats.spectra import merge_labels, read_raman, read_spectra

AXIS = [100.5 + 10 * n for n in range(12)]
VALUES = [7.25 + n * n for n in range(12)]
TABLE = "material,sample,1000.5,1100,1200\nGrün,007,0.5,0.25,1\nNA,008,2,3,4.5\n"
WIDE = "material,1000,1100,1200,1300,1400\nPP,1,2,3,4,5\nPE,5,4,3,2,1\n"
JCAMP = """##TITLE=x
##JCAMP-DX=4.24
##XUNITS=1/CM
##YFACTOR=0.5
##FIRSTX=500
##LASTX=100
##NPOINTS=5
##XYDATA=(X++(Y..Y))
{}
##END=
"""


def export(row="{x},{y}", above="", below="", axis=AXIS):
    rows = [row.format(n=n, x=x, y=y) for n, (x, y) in enumerate(zip(axis, VALUES, strict=True))]
    return above + "\n".join(rows) + "\n" + below


@pytest.fixture
def save(tmp_path):
    def write(content, encoding="utf-8"):
        path = tmp_path / "x.csv"
        path.write_bytes(content if isinstance(content, bytes) else content.encode(encoding))
        return path

    return write


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (export(), "utf-8"),
        (export(), "utf-8-sig"),
        (export("{x}\t{y}\r"), "utf-16"),
        (export("  {x}   {y}"), "utf-8"),
        (export("{x}, {y},"), "utf-8"),
        (export("{x:e};{y:E}"), "utf-8"),
        (export("{x};{y}").replace(".", ","), "utf-8"),
        (export("{x} {y}").replace(".", ","), "utf-8"),
        (export('"{x}"|"{y}"').replace(".", ",").replace("|", ","), "utf-8"),
        (export("{x}\t{y}", 'Slit\t50 µm\n"PE\n1\t2\nT\t20 °C\n>>Begin<<\n', ">>End<<"), "latin-1"),
        (export("{x} {y}", "2024 trial\n", "12 points"), "utf-8"),
        (export("{x} {y}", "# Run 3 of 5 on 2 days\n"), "utf-8"),
        (export("{x} 1 {y}", "Raman shift Dark Processed\n".replace("Raman ", "")), "utf-8"),
        (export("{n},{x},{y}"), "utf-8"),
        (export("{x},{y},as found", "shift,intensity,note\n"), "utf-8"),
        (export("{n}; ;{x};{y}", "Pixel;Wavelength;Raman Shift;Processed\n"), "utf-8"),
        (export(above="wavenumber,intensity\n"), "utf-8"),
        (export("{y},{x}", "intensity,wavenumber\n"), "utf-8"),
        (export("{n},{x},{y}", ",x,y\n"), "utf-8"),
        (
            export("{n},800,{x},{y},9,1", "Pixel,Wavelength,Wavenumber,Processed,Raw,Dark\n"),
            "utf-8",
        ),
        (export("{x};9;1;{y}", "Raman Shift;Raw data #1;Dark;Dark Subtracted #1\n"), "utf-8"),
        (export("{x},9,1,{y}", "shift,raw intensity,dark,intensity\n"), "utf-8"),
        (export(above=",3\n50,NA\n").replace("120.5,", "115,\n116,nan\n\n120.5,"), "utf-8"),
        (export().replace("120.5,", "115,nan\n120.5,"), "utf-8"),
        ("\n".join(reversed(export().split())), "utf-8"),
        (export().replace("100.5", "\uff11\uff10\uff10\uff0e\uff15"), "utf-8"),
    ],
)
def test_an_export_gives_the_same_numbers_however_it_was_saved(save, text, encoding):
    spectra = read_spectra(save(text, encoding))
    assert (spectra.axis.tolist(), spectra.values.tolist()) == (AXIS, [VALUES])
    assert spectra.columns.empty


def test_thousands_separators_lose_no_rows(save):
    axis = [10 * x for x in AXIS]
    assert read_spectra(save(export("{x:,.2f}\t{y}", axis=axis))).axis.tolist() == axis


def test_numbers_in_names_are_not_taken_for_lost_readings(save):
    text = export("{x};{y}", "Raman shift (cm-1);Counts;\n", "12 points;\n", range(12))
    assert read_spectra(save(text)).values.tolist() == [VALUES]
    text = ",1000,1100,1200,mfr_230\n0,1,2,3,12.5\n"
    assert read_spectra(save(text)).columns.to_dict("list") == {"mfr_230": ["12.5"]}


def test_a_map_or_a_series_gives_every_spectrum(save):
    text = export("0\t0\t{x}\t{y}", "#X\t#Y\t#Wave\t#Intensity\n") + export("0\t1\t{x}\t2")
    assert read_spectra(save(text)).values.tolist() == [VALUES, [2] * 12]
    text = export("{x},{y},2", "shift,Intensity 1,Intensity 2\n")
    assert read_spectra(save(text)).values.tolist() == [VALUES, [2] * 12]


def test_nanometres_become_shift_once_the_laser_is_known(save):
    nm, names = 1e7 / (1e7 / 785 - np.array(AXIS)), "Wavelength (nm),Counts\n"
    assert_allclose(read_raman(save(export(axis=nm)), 785).axis, AXIS)
    assert_allclose(read_raman(save(export(above="Laser,785\n" + names, axis=nm))).axis, AXIS)
    for above in ("", "Laser wavelength: 785 nm\n", "Wavelength,785\n"):
        assert read_raman(save(export(above=above)), 785).axis.tolist() == AXIS
    path = save(export(above=names, axis=nm))
    assert read_spectra(path).unit == "nm"
    with pytest.raises(InputError, match="Give the laser's wavelength"):
        read_raman(path)
    with pytest.raises(InputError, match="Check the laser"):
        read_raman(path, 532)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "empty"),
        ("Dear all,\nthe belt stood still.\n", "JCAMP-DX"),
        ("100,5\n", "no spectrum"),
        (export("{n},{x},NA", "Pixel,Wavenumber,Processed\n"), "one column|which of"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "JCAMP-DX, Galactic SPC and Renishaw WDF"),
        (export().replace(".", ","), "which of its 4 columns"),
        (export("{x},{y},1", "x,a,b\n"), "which of its 3 columns"),
        (export().replace("16.25", "oops"), "row 4: expected a number, found 'oops'"),
        (export().replace("110.5", "11o.5"), "row 2"),
        (export("{x};{y}").replace("16.25", "1,625"), "row 4: '1,625' is ambiguous"),
        (export().replace("100.5", "about 100.5"), "row 1: expected numbers"),
        (export().replace("100.5", "#DIV/0!"), "row 1: expected numbers"),
        (export().replace("120.5", "oops"), "row 3: expected numbers"),
        (export().replace("128.25", "oops"), "row 12: expected numbers"),
        (export(above="shift,counts\n").replace("100.5", "oops"), "row 2: expected numbers"),
        (WIDE.replace("1000", "about 1000"), "column 2 looks like a band"),
        (WIDE.replace("1200", ""), "column 4 looks like a band"),
        (WIDE.replace("1400", "14O0"), "column 6 looks like a band"),
        (export(below="Next\n") + export(), "row 1[23]"),
        (export() + export()[:60], "100.5 more than once"),
        (TABLE.replace("0.25", "n.d."), r"row 2, column 1100: .*'n\.d\.'"),
        (TABLE.replace(",3,", ",,"), "row 3, column 1100"),
        (TABLE.replace("0.25", "0,25"), "row 2: more cells"),
        (TABLE.replace("1200", "1100.0"), "1100 more than once"),
        (TABLE.split()[0], "no spectrum"),
        (JCAMP.format("500 1 2 3"), "fail their own check"),
        (JCAMP.format("500 1 2 3 4 5")[:-8], "##END"),
        (
            JCAMP.format("1,2 3,4").replace("XYDATA=(X++(Y..Y))", "PEAK TABLE=(XY..XY)"),
            "peak table",
        ),
        (b"WDF1" + bytes(600), "Renishaw WDF"),
        (b"\0K\0\0\xff\xff\xff\0" + bytes(600), "Galactic SPC"),
    ],
)
def test_what_is_not_a_sound_spectrum_is_refused(save, content, message, capsys):
    with pytest.raises(InputError, match=message):
        read_spectra(save(content))
    assert not capsys.readouterr().out


@pytest.mark.parametrize(
    "data", ["500 10 12 12\n200 12 9 $$ note", "500A0K%\n300A2%l", "500 1.0E+01 1.2e1 12 12 9"]
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_jcamp_is_unpacked_scaled_and_sorted(save, data, encoding):
    spectra = read_spectra(save(JCAMP.format(data), encoding))
    assert spectra.axis.tolist() == [100, 200, 300, 400, 500]
    assert spectra.values.tolist() == [[4.5, 6, 6, 6, 5]]


def test_spc_is_read(save):
    header = struct.pack("<BBBbIddIB", 0, 0x4B, 0, -128, 12, AXIS[0], AXIS[-1], 1, 13)
    content = header.ljust(512, b"\0") + b"\0\x80".ljust(32, b"\0") + np.float32(VALUES).tobytes()
    spectra = read_spectra(save(content))
    assert (spectra.axis.tolist(), spectra.values.tolist(), spectra.unit) == (
        AXIS,
        [VALUES],
        "cm-1",
    )


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (TABLE, "utf-8-sig"),
        (TABLE + "Total,,2.5,3.25,5.5\n", "utf-8"),
        (TABLE.replace(",", ";").replace(".", ","), "cp1252"),
        (TABLE.replace(",", "\t").replace("\n", "\r\n"), "utf-16"),
        (TABLE.replace(",", "  "), "utf-8"),
        (TABLE.replace("00.5", "\uff10\uff10\uff0e5").replace("ü", "u\u0308"), "utf-8"),
        (TABLE.replace(",", " , "), "utf-8"),
        (TABLE.replace("00,", "00 nm,"), "utf-8"),
        ('"Trial 1, 2\nand 3"\n' + TABLE.replace("\n", ",,\n,,,,,,\n\n"), "utf-8"),
        ("1200,sample,1100,material,1000.5\n1,007,.25,Grün,.5\n4.5,008,3,NA,2\n", "utf-8"),
    ],
)
def test_a_table_gives_the_same_spectra_however_it_was_saved(save, text, encoding):
    spectra = read_spectra(save(text, encoding))
    assert spectra.axis.tolist() == [1000.5, 1100, 1200]
    assert spectra.values.tolist() == [[0.5, 0.25, 1], [2, 3, 4.5]]
    assert spectra.columns.to_dict("list") == {"material": ["Grün", "NA"], "sample": ["007", "008"]}


def test_empty_rows_count_towards_the_limit_unless_they_end_the_table(save):
    empty = "\n" * 2**20
    assert len(read_spectra(save(WIDE + empty)).values) == 2
    for text in (WIDE + empty + "PS,1,2,3,4,5", "#\n" + export() + empty + "End"):
        with pytest.raises(InputError, match="1,048,576 rows"):
            read_spectra(save(text))


def test_a_workbook_holds_a_table_or_an_export(tmp_path):
    path = tmp_path / "x.xlsx"
    pd.DataFrame([VALUES], ["PP"], AXIS).to_excel(path, index_label="material", startrow=1)
    assert read_spectra(path).values.tolist() == [VALUES]
    pd.DataFrame({"shift": AXIS, "counts": VALUES}).to_excel(path, index=False)
    assert read_spectra(path).values.tolist() == [VALUES]


def test_a_packed_table_of_bands_alone_reads(tmp_path):
    (tmp_path / "x.csv.gz").write_bytes(gzip.compress(b"1,2,3,4,5\n9,7,8,6,5\n"))
    spectra = read_spectra(tmp_path / "x.csv.gz")
    assert (spectra.values.tolist(), spectra.columns.shape) == ([[9, 7, 8, 6, 5]], (1, 0))


def test_the_bands_show_what_a_targets_comma_means(save):
    text = "mfr;1000;1100;1200\n1,234;0,5;0,6;0,7\n"
    assert numbers(read_spectra(save(text)).columns, "mfr").tolist() == [1.234]


def test_labels_that_differ_by_case_or_spaces_are_one():
    labels = ["pp", " P\uff30", "PP", "Light  rust", "light rust ", "light rust", "PS"]
    assert merge_labels(labels) == ["PP", "PP", "PP", *["light rust"] * 3, "PS"]


def test_real_exports_read_as_their_makers_meant(shared):
    folder = shared / "raman_exports"
    for case in pd.read_csv(folder / "expected.csv").itertuples():
        spectra = read_raman(folder / case.file)
        step = 1 if case.first_shift < case.last_shift else -1
        axis, (values,) = spectra.axis[::step], spectra.values[:, ::step]
        expected = case.points, case.first_shift, case.last_shift, case.first_intensity
        assert_allclose(
            (len(axis), axis[0], axis[-1], values[0]), expected, 1e-6, 0, True, case.file
        )
