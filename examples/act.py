"""Record a synthetic person, to try the package with no camera.

python act.py come_here squat --seed 1 -o visit.csv
"""

import argparse
import sys
from dataclasses import replace

from skel_action_ros import SkelActionError
from skel_action_ros.io.recordings import write_recordings
from skel_action_ros.synthetic import ACTIONS, script

parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
parser.add_argument("actions", nargs="+", metavar="ACTION", choices=ACTIONS)
parser.add_argument("--seed", type=int, default=0, help="another seed is another performance")
parser.add_argument("-o", "--output", required=True, help="a CSV file, or a bag's folder")
arguments = parser.parse_args()
recording = script(arguments.actions, arguments.seed, person=1)
try:
    write_recordings([replace(recording, spans=())], arguments.output)
except SkelActionError as error:
    sys.exit(str(error))
