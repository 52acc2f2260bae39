"""A fit that ArviZ saved as a `.nc` file."""

from importlib.util import find_spec
from pathlib import Path

from bayesdec_cli.core.errors import BayesdecError
from bayesdec_cli.draws.data_frames import columns_of, table_of_columns
from bayesdec_cli.files.tables.frames import FrameTable

_PACKAGES = ("xarray", "h5netcdf", "h5py")


def read_fit(path: Path) -> FrameTable:
    if not all(map(find_spec, _PACKAGES)):
        raise BayesdecError(
            "a .nc file needs xarray and h5netcdf, which are in the extra bayesdec[netcdf]; "
            f"install them with: pip install {' '.join(_PACKAGES)}"
        )
    import xarray

    try:
        with xarray.open_datatree(path, engine="h5netcdf", decode_times=False) as fit:
            return table_of_columns(columns_of(fit), str(path))
    except (OSError, ValueError):
        fault = "it is not a whole NetCDF-4 file, such as ArviZ's to_netcdf saves"
        fault = fault if path.exists() else "No such file or directory"
        raise BayesdecError(f"cannot read {path}: {fault}") from None
