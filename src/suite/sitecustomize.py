"""Makes Python import the checkout under test wherever it would import the user's own copy.

Python runs this at start-up, after the .pth files of editable installs. dev-board puts the values
of WORKTREES, ROOT, TREE and RUNS before it. RUNS is how the path of every run's ROOT begins.
"""
import os
import sys
from importlib.machinery import PathFinder
from importlib.util import module_from_spec, spec_from_file_location


def is_within(path, directory):
    return (path + os.sep).startswith(directory + os.sep)


def is_installed(path, worktree):
    while path != worktree:
        if os.path.basename(path) in ("site-packages", "node_modules") or any(
            os.path.exists(os.path.join(path, name)) for name in ("pyvenv.cfg", "conda-meta")
        ):
            return True
        path = os.path.dirname(path)
    return False


def other_runs(path):
    """The setup of a parallel run may have installed its own checkout in a shared environment."""
    if not path.startswith(RUNS):
        return []
    tree = os.path.join(RUNS + path[len(RUNS):].split(os.sep)[0], "tree")
    return [tree]


def counterpart(path):
    """The checkout's version of one of the user's files, or None for any other path."""
    path = os.path.realpath(path)
    for worktree in other_runs(path) + WORKTREES:
        if is_within(path, worktree):
            if is_within(path, ROOT) or is_installed(path, worktree):
                return None
            if any(is_within(path, kept) for kept in UNTRACKED):
                return None
            return TREE + path[len(worktree):]
    return None


class Redirect:
    """For installs that work by a finder or by links, and not by sys.path."""

    @classmethod
    def find_spec(cls, name, path=None, target=None):
        for finder in sys.meta_path[sys.meta_path.index(cls) + 1:]:
            spec = finder.find_spec(name, path, target) if hasattr(finder, "find_spec") else None
            if spec is not None:
                return cls.redirected(spec)
        return None

    @staticmethod
    def redirected(spec):
        if not spec.has_location:
            places = list(spec.submodule_search_locations or [])
            if any(map(counterpart, places)):
                spec.submodule_search_locations = [counterpart(place) or place for place in places]
            return spec
        origin = counterpart(spec.origin)
        if origin is None:
            return spec
        if not os.path.exists(origin):
            raise ModuleNotFoundError("No module named %r" % spec.name, name=spec.name)
        return spec_from_file_location(spec.name, origin)


HERE = os.path.dirname(__file__)
# dev-board has redirected PYTHONPATH already, and left in it only what git does not track.
UNTRACKED = [
    path
    for path in map(os.path.realpath, os.environ.get("PYTHONPATH", "").split(os.pathsep))
    if any(is_within(path, worktree) and path != worktree for worktree in WORKTREES)
]
# A strict editable install is a directory of links, which Redirect follows.
sys.path[:] = [
    entry if "__editable__" in entry else counterpart(entry) or entry
    for entry in sys.path
    if entry != HERE
]
sys.meta_path.insert(0, Redirect)

hidden = PathFinder.find_spec("sitecustomize")
if hidden is not None:
    hidden.loader.exec_module(module_from_spec(hidden))
