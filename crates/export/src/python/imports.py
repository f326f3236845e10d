import inspect
import json
import re
from itertools import permutations

import numpy as np
import pandas as pd
import torch
from arch import arch_model
from chronos import Chronos2Pipeline
from lightgbm import LGBMClassifier, LGBMRegressor, early_stopping
from scipy import optimize, special, stats
from sklearn import metrics
from sklearn.decomposition import PCA
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
from sklearn.linear_model import ElasticNet, LinearRegression, LogisticRegression, Ridge
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor
