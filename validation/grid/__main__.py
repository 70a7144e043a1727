"""python -m validation.grid [PART OF A METHOD'S NAME]"""

import sys

from validation.grid import run

run(*sys.argv[1:])
