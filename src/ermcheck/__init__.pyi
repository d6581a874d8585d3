from .batch import run as run
from .checks.claims.claim import Claim as Claim
from .checks.claims.constructors import bound as bound, derivatives as derivatives, forall as forall, rate as rate
from .checks.claims.scales import within as within
from .checks.claims.sweeps import Sweep as Sweep, mean_curves as mean_curves
from .checks.figures import Curve as Curve, Figure as Figure, Surface as Surface
from .checks.results import Result as Result, Verdict as Verdict
from .executors import Cluster as Cluster, Workers as Workers
from .models.errors import InputError as InputError, Skip as Skip
from .models.risk import Risk as Risk
from .models.domains import Ball as Ball, Box as Box, Domain as Domain, Sphere as Sphere
from .models.constraints import Constrained as Constrained
from .models.symbolic import SymbolicRisk as SymbolicRisk
from .checks.landscape.census import Census as Census, CriticalPoint as CriticalPoint, match as match
from .checks.landscape.critical import critical_points as critical_points
from .checks.landscape.minima import local_minima as local_minima
from .checks.landscape.lagrangian import lagrangian as lagrangian
from .models.model import Model as Model
from .models.risk import Risk as Risk
from .models.vectors import vectors as vectors
from .models.families.classification import Classification as Classification
from .models.families.regression import RobustRegression as RobustRegression
from .models.families.mixture import GaussianMixture as GaussianMixture
from .models.families.spectral import ICA as ICA
from .models.families.spectral import PCA as PCA
from .models.families.spectral import RankOne as RankOne
from .models.callables import CallableLoss as CallableLoss
from .checks.landscape.suprema import sup_gap as sup_gap
from .checks.landscape.descent import descend as descend
