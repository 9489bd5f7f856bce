# SPDX-License-Identifier: GPL-3.0-or-later
import numpy as np
import pytest
from gnuradio import subspace

POSITIONS = [[0, 0.5, 0], [-1.25, 0, 0], [2, -0.5, 0]]


@pytest.mark.parametrize(
    "content",
    [
        "0,0.5\n-1.25,0\n2,-0.5",
        "x,y,z\n0,0.5,0\n-1.25,0,0\n2,-0.5,0\n",
        "\ufeffX;Y;Z\r\n0;0,5;0\r\n;;\r\n-1,25;0;0\r\n\r\n2;-0,5;0\r\n;;\r\n",
        "x,y,z\n0,0.5,\n-1.25,0,\n2,-0.5,\n",
        "0;0,5\r\u22121,25;0\r2;-0,5\r",
        'Roof, 2024\n\n"x (m)","y (m)"\n"0","0,5"\n"-1,25","0"\n"2","-0,5"\nmeasured by tape\n',
        "sep=;\nAntenna;y [cm];x [mm];Note\n1;50;0;left\n2;0;-1250;\n3;-50;2000;\n",
        "element\tahead\tleft\n1\t0\t0,5\n2\t-1,25\t0\n3\t2\t-0,5\n",
        "# x y z\n0.0e+00  5.0e-01 0\n# moved\n-1.25 0 0\n+2 -0.5 0\n",
        ",x,y\n0,0,0.5\n1,-1.25,0\n2,2,-0.5\n",
        "A,0,0.5,\nB,-1.25,0,\nC,2,-0.5,\n",
        "x,y\ncm,mm\n0,500\n-125,0\n200,-500\n",
        "name x y\n[cm] [cm]\nA 0 50\nB -125 0\nC 200 -50\n",
        "# positions in cm\nx,y\n0,50\n-125,0\n200,-50\n",
        "Roof (mm)\n0;500\n-1250;0\n2000;-500\n",
        "0,50\n-125,0\n200,-50\nall in centimetres\n",
        "Mast 10 ft high, whips of 17 cm\nx (m),y (m)\n0,0.5\n-1.25,0\n2,-0.5\n",
        "Spacing 150 cm in a field\nx,y\n0,0.5\n-1.25,0\n2,-0.5\n",
        "x,y,unit\n0,50,cm\n-1250,0,mm\n2,-0.5,m\n",
        "channel,x,y\n2,2,-0.5\n0,0,0.5\n1,-1.25,0\n",
        "x;y;antenna;RX\n-1,25;0;1;2\n2;-0,5;2;3\n0;0,5;3;1\n",
        "ch2,2,-0.5\nch0,0,0.5\nch1,-1.25,0\n",
        "0,0,0.5\n1,-1.25,0\n2,2,-0.5\n",
        "1 0 0.5 0\n2 -1.25 0 0\n3 2 -0.5 0\n",
        "0,0 0,5\n-1,25 0,0\n2,0 -0,5\n",
    ],
)
def test_positions_as_spreadsheets_save_them(tmp_path, content):
    (tmp_path / "array.csv").write_bytes(content.encode())
    array = subspace.read_geometry(tmp_path / "array.csv", 1e9)
    np.testing.assert_allclose(array.positions, POSITIONS)
    assert array.metres and array.frequency == 1e9


def test_a_header_can_give_wavelengths(tmp_path):
    (tmp_path / "array.csv").write_text("x_wavelengths,y_wavelengths\n0,0\n0,0.5\n")
    assert not subspace.read_geometry(tmp_path / "array.csv").metres


@pytest.mark.parametrize(
    "content, reason",
    [
        (b"", "no rows"),
        (b"0,0\n", "positions is 1"),
        (b"0,O.5\n1,0\n2,0\n", 'line 1 has "O.5" for y'),
        (b"x,y\n0,0\n1\n2,0\n", 'line 3 has "" for y'),
        (b"x,y\n#DIV/0!,0\n1,0\n2,0\n", 'line 2 has "#DIV/0!"'),
        (b"0,0\n1,nan\n", 'line 2 has "nan"'),
        (b"0,0,0,5\n1,25,0,0\n", "line 1 has 4 values"),
        (b"x,y\n0,0\n0,0,5\n", "line 3 has more numbers"),
        (b"x,y\n0,0,0,5\n1,25,0,0\n", "line 2 has more numbers"),
        (b"0,0,0\n1,0.3,0\n2,0.6,0\n", "may be an index or x"),
        (b"channel,x,y\n0,0,0\n1,1,0\n1,2,0\n", "each channel once"),
        (b"antenna,x,y\n2,0,0\n1,1,0\n3,2,0\n", "out of order"),
        (b"Radius 25 cm\nx,y\n25,0\n0,25\n-25,0\n", "unit is in doubt"),
        (b"In cm or inches\nx,y\n25,0\n0,25\n", "unit is in doubt"),
        (b"n/a,0\n1,0\n2,0\n", "line 1 is neither"),
        (b"east,north\n0,0\n1,0\n", '"east"'),
        ("0,0\n1,0\n".encode("utf-16"), "UTF-8"),
    ],
)
def test_what_is_ambiguous_or_mistyped_is_refused(tmp_path, content, reason):
    (tmp_path / "array.csv").write_bytes(content)
    with pytest.raises(ValueError, match=f"array.csv: .*{reason}"):
        subspace.read_geometry(tmp_path / "array.csv")
