"""Worker processes that belong to one run."""

import threading
from multiprocessing import Pipe
from typing import Any

from joblib._memmapping_reducer import TemporaryResourcesManager, get_memmapping_reducers
from joblib.executor import MemmappingExecutor
from joblib.parallel import LokyBackend

from autonn.execution import worker

LARGE_BYTES = 200_000
"""A larger array is mapped into the workers' memory once, and not sent with each task."""


class OwnWorkers(LokyBackend):
    """joblib keeps one executor for the whole process, and whoever ends or resizes it does so for
    every thread. This one is the same but for that, and its workers end with the run."""

    def __init__(self, n_workers: int, module: str) -> None:
        super().__init__(inner_max_num_threads=1)
        self.n_workers, self.module = n_workers, module

    def effective_n_jobs(self, n_jobs: int) -> int:
        return self.n_workers

    def configure(self, n_jobs: int = 1, parallel: Any = None, **options: Any) -> int:
        folders = TemporaryResourcesManager(options.get("temp_folder"), parallel._id)
        job_reducers, result_reducers = get_memmapping_reducers(
            temp_folder_resolver=folders.resolve_temp_folder_name, max_nbytes=LARGE_BYTES
        )
        self.parallel, (self.listening, self.alive) = parallel, Pipe(duplex=False)
        self._workers = MemmappingExecutor(
            threading.RLock(),
            self.n_workers,
            job_reducers=job_reducers,
            result_reducers=result_reducers,
            initializer=worker.start,
            initargs=(self.listening, self.module),
            env=self._prepare_worker_env(self.n_workers),
        )
        self._workers._temp_folder_manager = folders
        return self.n_workers

    def terminate(self) -> None:
        if self._workers is not None:
            self._workers.terminate(kill_workers=True)
            self._workers = None

    def abort_everything(self, ensure_ready: bool = True) -> None:
        """The pool opens new workers if it has more to do."""
        self.terminate()
