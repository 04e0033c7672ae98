"""Running tasks on a Dask cluster."""

import time
import warnings
from collections.abc import Callable, Iterator, Mapping
from typing import Any

from workbench.core.errors import WorkbenchError, describe
from workbench.core.progress import report

_POLL_SECONDS = 0.05


class _Opaque:
    """Keeps Dask from taking a dataclass apart in search of futures."""

    def __init__(self, value: Any) -> None:
        self.value = value


def map_on_cluster(
    address: str, work: Callable[[Any, Any], Any], shared: Any, tasks: Mapping[int, Any]
) -> Iterator[tuple[int, Any]]:
    """Each task's key with `work(shared, task)`, in the order in which they finish."""
    with _client(address) as client, warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Sending large graph")
        # The data is a task, not scattered, so that it can be made again if a worker dies with it.
        data = client.submit(list, [_Opaque(shared)], pure=False)
        futures = {
            client.submit(_evaluate_task, work, data, _Opaque(task), pure=False): key
            for key, task in tasks.items()
        }
        while futures:
            report("Sweeping on the cluster", len(tasks) - len(futures), len(tasks))
            time.sleep(_POLL_SECONDS)
            for future in [future for future in futures if future.done()]:
                try:
                    outcome = future.result()
                except Exception as error:
                    message = f"A task failed on the cluster: {describe(error)}"
                    raise WorkbenchError(message) from error
                yield futures.pop(future), outcome


def _client(address: str) -> Any:
    try:
        import distributed
    except ImportError:
        message = '--scheduler needs Dask: in the checkout, pip install ".[cluster]"'
        raise WorkbenchError(message) from None
    try:
        return distributed.Client(address, timeout=10, set_as_default=False)
    except (OSError, ValueError) as error:
        raise WorkbenchError(f"No Dask scheduler answers at {address} ({error})") from None


def _evaluate_task(work: Callable[[Any, Any], Any], data: list[_Opaque], task: _Opaque) -> Any:
    return work(data[0].value, task.value)
