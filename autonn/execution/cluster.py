"""What it takes to run the pool's tasks on a Dask cluster, through joblib's backend for it."""

from typing import Any

from autonn.errors import AutoNNError, warnings_off
from autonn.execution import worker


class Cluster:
    def __init__(self, backend: Any) -> None:
        self.client, self.shipped = backend.client, dict[int, tuple[Any, object]]()
        try:
            self.n_workers = n_workers = backend.effective_n_jobs(-1)
        except TimeoutError:
            raise AutoNNError("The Dask cluster has no workers. Start `dask worker`.") from None

        class Steady(type(backend)):  # type: ignore[misc]
            """joblib would run the tasks at home whenever the cluster is down to one worker."""

            def effective_n_jobs(self, n_jobs: int) -> int:
                return max(2, n_workers)

        self.backend = Steady(client=self.client, **backend.submit_kwargs)

    def ship(self, data: object) -> Any:
        """Sent once, and as a task rather than scattered, so that it outlives a worker's loss."""
        if id(data) not in self.shipped:
            with warnings_off(UserWarning):  # that the graph is large
                self.shipped[id(data)] = self.client.submit(worker.itself, data, pure=False), data
        return self.shipped[id(data)][0]
