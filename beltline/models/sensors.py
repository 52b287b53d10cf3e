"""Files of spectra: found in folders, and read as their sensor needs."""

from pathlib import Path

from beltline.errors import InputError
from beltline.formats.spectra import SHIFTS_CM1, Spectra, read_raman, read_spectra

LITTER = {"thumbs.db", "desktop.ini", "__macosx"}  # what file managers leave behind
FINGERPRINT_CM1 = (700, 1100)  # every Raman spectrum spans these numbers, and no NIR one does
FIRST_NIR_NM = 880  # near-infrared instruments start here or later


def read_from(sensor: str, path: Path | str, laser_nm: float | None = None) -> Spectra:
    if sensor == "raman":
        return read_raman(path, laser_nm)
    if laser_nm is not None:
        raise InputError(f"--laser-nm is for Raman spectra, not {sensor}. Leave it out.")
    return read_spectra(path)


def sensor_of(path: Path) -> str:
    """Going by the file's axis."""
    spectra = read_spectra(path)
    spans = spectra.axis[0] < FINGERPRINT_CM1[0] and spectra.axis[-1] > FINGERPRINT_CM1[1]
    if spectra.unit is None and FINGERPRINT_CM1[0] <= spectra.axis[0] < FIRST_NIR_NM:
        raise InputError(
            f"The axis of {path} starts at {spectra.axis[0]:g} and has no unit, so it could be "
            "Raman shift or nanometres. Give --sensor raman or --sensor nir."
        )
    shifts = spectra.unit == "cm-1" or (spectra.unit is None and spans)
    return "raman" if shifts and spectra.axis[-1] <= SHIFTS_CM1[1] else "nir"


def spectrum_files(folder: Path) -> list[Path]:
    """Every file in a folder and its subfolders, in order of name, but for hidden ones."""
    files = sorted(_visible_files(folder))
    if not files:
        raise InputError(f"The folder {folder} holds no files.")
    return files


def _visible_files(folder: Path) -> list[Path]:
    files = []
    for entry in folder.iterdir():
        if not entry.name.startswith((".", "~$")) and entry.name.lower() not in LITTER:
            files += _visible_files(entry) if entry.is_dir() else [entry]
    return files
